#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// The outline of a proved tree, with its buffers declared in `kernel` and its copies spelt out.
Outline outlineOf(const Dependences& dependences, const Plan& plan, const Proof& proof,
                  const StepScope& outermost);

} // namespace polyloom
