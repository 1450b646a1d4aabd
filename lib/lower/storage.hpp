#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// Declares, in `sequence`, a buffer for the copies of `temporary` that one run of `step` uses, and
/// enters it in `scope`. Returns the code that stores the values that outlive the region.
Outline storeTemporary(const Temporary& temporary, const Step& step, StepScope& scope,
                       Outline& sequence);

} // namespace polyloom
