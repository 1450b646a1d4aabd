#pragma once

#include "format/stream.hpp"
#include "model/program.hpp"

#include <string>

/// The sections `source` and `scop`: see formats/source.md and formats/scop.md.
namespace polyloom {

/// What `scop` can hold. A front end must leave alone what goes beyond.
inline constexpr int deepestLoopNest = 64;
inline constexpr int highestRank = 64;
inline constexpr int mostParameters = 1000;
inline constexpr int deepestExpression = 1000;

std::string writeSource(std::string_view source);
std::string readSource(const Section& section);

std::string writeScop(const Program& program);
/// Checks all that the library relies on, and that `source`, unless it is null, is the text that
/// the model was made from.
Program readScop(const Section& scop, const Section* source);

} // namespace polyloom
