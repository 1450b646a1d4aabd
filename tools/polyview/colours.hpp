#pragma once

#include "markup.hpp"
#include "scene.hpp"

#include <array>

namespace polyloom::view {

/// What the colour of a dot stands for.
enum class Colouring : std::uint8_t { Statement, Tile, Owner, Step };
inline constexpr std::array<std::string_view, 4> colouringNames = {"statement", "tile", "owner",
                                                                   "step"};

/// Neighbours in this list are easy to tell apart. It repeats, and is grey below 0.
std::string distinctColour(int index);
std::string colourOf(const Scene& scene, const Instance& instance, Colouring colouring);
/// Whether it tells any instances of the scene apart.
bool isTelling(const Scene& scene, Colouring colouring);

/// One line or more that says what the colours mean.
Drawing colourKey(const Scene& scene, Colouring colouring);

} // namespace polyloom::view
