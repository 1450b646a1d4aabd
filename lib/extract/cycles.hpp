#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

/// An integer that goes round and round in a loop, as the position in a ring buffer does.
///
///     for (...) { ring[h++] = x; if (h == n) h = 0; }      0 <= h <= n - 1
struct Cycle {
  /// A use of it.
  const Tree* variable = nullptr;
  /// Its value before the loop.
  Value first;
  /// Where it seems to be whenever an iteration starts.
  State::Limits interval;
};

/// The evaluator must stand in front of the loop with this `body`.
std::optional<Cycle> cycleIn(Evaluator& evaluator, const Tree& body);

/// Whether the variable of `cycle` is within its interval where the evaluator stands.
bool staysWithin(Evaluator& evaluator, const Cycle& cycle);

} // namespace polyloom::extract
