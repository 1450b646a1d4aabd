#pragma once

#include "model/tree.hpp"
#include "scene.hpp"

namespace polyloom::view {

/// Shares out `statements` among the figures of `scene`, with their source axes. One joins a deeper
/// one if that has all its counters, and both are in one nest of the source or of `mapping`.
/// `isLarge` allows as many values of a counter as can be told apart.
void chooseFigures(Scene& scene, std::vector<int> statements, const Node& mapping, bool isLarge);

} // namespace polyloom::view
