#pragma once

#include "extract/evaluator.hpp"
#include "symbolic/iterations.hpp"

namespace polyloom::extract {

/// A Count, or a For in the form `before; for (v = start; condition; step) body`.
struct CountedLoop {
  std::vector<const Tree*> before;
  /// A use of the counter.
  const Tree* variable = nullptr;
  /// Whether the loop declares it.
  bool ownsCounter = false;
  /// Its first value. That is `variable` if it goes on from the value that it has.
  const Tree* start = nullptr;
  /// Of a For: its test, and the Assign that steps the counter.
  const Tree* condition = nullptr;
  const Tree* step = nullptr;
  /// Of a Count, in place of those.
  const Tree* last = nullptr;
  const Tree* stride = nullptr;
  /// A Block without `continue`, and with the other parts of the step at its end.
  const Tree* body = nullptr;
  /// Whether the step is made in the condition, as in `n-- > 0`.
  bool stepsFirst = false;
};

/// The only Refusal with the reason Step.
Refusal stepRefusal(const Tree& step);

/// Both throw a Refusal that says why the loop is not affine.
CountedLoop countedLoop(Excerpt& excerpt, const Tree& loop);
/// Leaves the evaluator's state as it is when an iteration starts.
Iterations iterationsOf(Evaluator& evaluator, const CountedLoop& loop);

} // namespace polyloom::extract
