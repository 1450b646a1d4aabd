#pragma once

#include "extract/calls.hpp"

namespace polyloom::extract {

/// The region of a C loop whose new code may be abandoned, and then leaves the work to the
/// original. That serves a nest with bounds from data in two ways:
///
///     for c                                    for c
///       assert(near[c] >= 0)                     if (near[c] < 0) abandon
///       for (i = 0; i < count[c]; i++)    =>     else for (i = 0; i < count[c]; i++)
///         f[32 * c + i] += ...                     if (i >= 32) abandon
///                                                  f[32 * c + i] += ...
///
/// Nothing unless `loop` can then go on threads.
std::optional<Region> tentativeRegionOf(Calls& calls, const Procedure& procedure, const Tree& loop);

/// Whether a loop within a statement of `region` stores to an array without bounds.
bool hasOpenStores(const Region& region);

} // namespace polyloom::extract
