#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// Lets the loop `variable` stand for the parameter `origin` in `body`, which is within that loop.
void bindOrigin(Outline& body, int origin, int variable);

/// What is needed to choose the size of a Loop whose tiles are shared among the threads.
SharedSize sharedSizeOf(const Step& step, const StepScope& scope);

} // namespace polyloom
