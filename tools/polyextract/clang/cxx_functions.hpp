#pragma once

#include "clang/source.hpp"

/// Which functions of a C++ file are searched for loops. Their texts may coincide or nest.
namespace polyloom::c {

/// The functions of the file in its order, each followed by its lambdas. A few instances stand for
/// a template, which stays in the list only if it has none. What a header offers is left out unless
/// the file uses it. In C these are simply the definitions.
std::vector<Source::Definition> searchedFunctions(const Source& source);

/// Why the loops of one of these stay as they are, or null.
const char* obstacleIn(const Source& source, CXCursor function);

/// Puts the regions of all these functions in textual order. Those of several instances may have
/// the same bytes; a region that overlaps an earlier one in another way is dropped.
void settleRegions(Extraction& extraction);

} // namespace polyloom::c
