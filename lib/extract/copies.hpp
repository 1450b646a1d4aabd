#pragma once

#include "extract/excerpt.hpp"

/// Whether a region is worth the copies that it holds of the loops of other procedures.
namespace polyloom::extract {

/// Throws a quiet Refusal if they would make the build much slower.
void checkSizeOfCopies(const Excerpt& excerpt);

/// For a region with one nest: whether its outermost loop carries no dependence.
bool hasParallelOuterLoop(const Region& region);

/// For a run of calls: whether a nest of one uses a grid that a nest of an earlier one has written.
bool passesArraysOn(const Region& region);

} // namespace polyloom::extract
