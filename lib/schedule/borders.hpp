#pragma once

#include "model/mapping.hpp"
#include "model/program.hpp"

namespace polyloom {

/// Gives the first and last few iterations of an innermost loop portions of their own, where
/// subscripts wrap around or are clamped there. What is left has plain subscripts, and can become
/// vector code. The order stays as it is.
///
///     for j in 0 .. n-1                 for j in 0 .. n-2
///       b[j] = a[(j + 1) % n]    =>       b[j] = a[j + 1]
///                                       b[n - 1] = a[0]
Mapping withBordersPeeled(const Region& region, Mapping mapping);

} // namespace polyloom
