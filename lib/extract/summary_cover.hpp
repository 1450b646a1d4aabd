#pragma once

#include "extract/summary.hpp"
#include "extract/summary_bounds.hpp"

namespace polyloom::extract {

/// Decides whether the iterations of a loop can have their own copies of the array or scalar of
/// `sample`. They can if each writes an element before it reads it. With `keepsLast`, the last
/// iteration must also write all that any other does, so that its copy holds the final values.
///
/// The elements that are surely written are kept as boxes with polynomial bounds, and a loop makes
/// one box of those of its iterations:
///
///     t[0] = ...;  for (i = 1; i < n; i++) t[i] = t[i - 1];      [0, i - 1], and then [0, n - 1]
///     for (i = 0; i < m; i++) ... = t[i];                        is covered if m <= n
///
/// The guard tests such conditions. Returns a Touch that is not covered, or null.
const Touch* firstUncovered(const Summary& summary, Symbols& symbols, Corners& corners,
                            const Place& sample, bool keepsLast);

} // namespace polyloom::extract
