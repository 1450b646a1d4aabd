#pragma once

#include "extract/loops.hpp"

namespace polyloom::extract {

/// A loop whose step is not a constant, as one that counts its trips.
///
///     for (i = a; i < b; i += s)   =>   for (i_trip = 0; i_trip < (b - a + s - 1) / s; ++i_trip)
///       x[i] = 0;                         x[a + i_trip * s] = 0;
struct TripLoop {
  /// Saves the bounds that the body changes.
  std::vector<Tree> before;
  /// A Count with the step 1.
  Tree loop;
  /// Gives the counter its last value.
  Tree exit;
};

/// For a For, it assumes that the step goes the way that the condition expects. Nothing if `loop`
/// has another form, or if the bounds of an inner loop use its counter: those would not be affine
/// in the trips.
std::optional<TripLoop> asTripLoop(Evaluator& evaluator, const Tree& node, const CountedLoop& loop);

/// A Block that does the work of the Count `node` with a For. Throws a Refusal unless its step is a
/// constant.
Tree asForLoop(Evaluator& evaluator, const Tree& node);

} // namespace polyloom::extract
