#pragma once

#include "c/evaluator.hpp"
#include "symbolic/iterations.hpp"

namespace polyloom::c {

/// A `for` or `while` loop in the form `before; for (v = start; condition; v += step) body`.
struct CountedLoop {
  std::vector<const Node*> before;
  /// A use of the counter.
  const Node* variable = nullptr;
  /// An Assign or a Declare; null if the counter goes on from the value that it has.
  const Node* start = nullptr;
  const Node* condition = nullptr;
  const Node* step = nullptr;
  /// Without `continue`, and with the other parts of the step at its end.
  const Node* body = nullptr;
  /// Whether the step is made in the condition, as in `n-- > 0`.
  bool stepsFirst = false;
};

inline constexpr const char* stepIsNoConstant = "the step of this loop is not a constant";

/// Both throw a Refusal that says why the loop is not affine.
CountedLoop countedLoop(Excerpt& excerpt, const Node& loop);
/// Leaves the evaluator's scope as it is when an iteration starts.
Iterations iterationsOf(Evaluator& evaluator, const CountedLoop& loop);

} // namespace polyloom::c
