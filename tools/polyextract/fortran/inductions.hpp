#pragma once

#include "fortran/evaluator.hpp"

namespace polyloom::fortran {

/// A variable to which every iteration of a loop adds the same amount.
struct Induction {
  const Entity* variable = nullptr;
  Polynomial start;
  Polynomial amount;
};

/// Those of `loop`, which starts at the evaluator's point. It forgets all that the loop changes.
std::vector<Induction> enterLoop(Evaluator& evaluator, const Node& loop);

} // namespace polyloom::fortran
