#pragma once

#include "symbolic/conditions.hpp"

namespace polyloom {

/// The iterations of an affine loop.
struct Iterations {
  int counter = 0;
  Int step;
  Polynomial start;
  /// Over the counters around the loop and its own.
  Cases domain;
  /// One point for each run of the loop, with the value that ends it.
  Cases exit;
  /// If the condition is that the counter has not passed any of some values, these.
  std::vector<Polynomial> limits;
};

/// Completes `loop`, which has its counter, step and start. It is reached in `outer`, and runs
/// while `condition` holds. Throws a Refusal at `offset`.
void findIterations(Symbols& symbols, Iterations& loop, const Cases& outer,
                    const Condition& condition, int offset);

/// How often the body runs.
std::optional<Polynomial> tripCount(Symbols& symbols, const Iterations& iterations);

} // namespace polyloom
