#pragma once

#include "c/loops.hpp"

namespace polyloom::c {

/// A loop whose step is not a constant, as one that counts its trips. The direction is that of the
/// comparison, and the division makes the guard test the step's sign.
///
///     for (i = a; i < b; i += s)   =>   for (long i_trip = 0; i_trip < (b - a + s - 1) / s;
///     ++i_trip)
///       x[i] = 0;                         x[a + i_trip * s] = 0;
struct TripLoop {
  Node loop;
  /// Gives the counter its last value.
  Node exit;
};

/// Nothing if `loop` has another form, or if the bounds of an inner loop use its counter. Those
/// would not be affine in the trips.
std::optional<TripLoop> asTripLoop(Excerpt& excerpt, const Node& node, const CountedLoop& loop);

} // namespace polyloom::c
