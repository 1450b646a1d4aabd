#pragma once

#include "lower/code.hpp"
#include "lower/placement.hpp"

namespace polyloom {

/// Whether the region's calls of C's library may set `errno` to different values. It must then end
/// with the value of the call that is last in the original order.
bool hasMixedErrors(const Region& region);

/// If `action` may set `errno`, adds a call that records its place in the original order. It is
/// `statement` or a part of it, and a counter that `placement` leaves open counts as at its end.
///
///     b[j][i] = log(a[j][i])    =>    b[j][i] = log(a[j][i]); order_error(0, i, 0, j, 0)
void orderErrors(Action& action, const Region& region, const Statement& statement,
                 const Placement& placement);

} // namespace polyloom
