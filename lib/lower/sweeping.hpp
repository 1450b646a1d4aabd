#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// Whether the parallel `loop` streams through arrays with the same work in each iteration. Threads
/// then take equal blocks of it, and so find in their caches what they wrote in the sweep before.
/// `scope` is that around the loop.
bool isEvenSweep(const Step& loop, const StepScope& scope);

} // namespace polyloom
