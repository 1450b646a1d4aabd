#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// Declares the buffer of a Save in `sequence`, and enters it in `scope`.
void declareSaved(const Step& step, StepScope& scope, Outline& sequence);

/// Notes in `scope` on which side of their pivots `pieces` lie, all of one statement.
void chooseSides(StepScope& scope, const std::vector<Piece>& pieces);

/// Has the instances of `action` save what they write, before and after, if they are pivots.
void addSaves(Action& action, int statement, const StepScope& scope);

} // namespace polyloom
