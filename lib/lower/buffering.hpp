#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

/// The code before and after the loops below a Pack or Hold.
struct Copies {
  Outline load;
  Outline store;
};

/// Whether `step` is a Hold with padded loops around floating-point arithmetic. That arithmetic may
/// raise exceptions which the original does not.
bool padsRealArithmetic(const Step& step, const Region& region);

/// Declares the buffer of a Pack or Hold in `sequence`, and enters it in `scope`. Throws an Error
/// if the named loops do not fit the expression.
///
/// If `padsRealArithmetic`, a block that has padding is stored only if it raised no new exception
/// flag. Otherwise the flags are cleared again, and `unpadded` computes its elements from memory.
Copies stageBuffer(const Step& step, Outline unpadded, StepScope& scope, Outline& sequence);

/// The points at which a leaf runs `body`: those of its instances, with each padded loop widened to
/// its tile. Throws an Error unless what runs on the padding has no effect.
Polyhedron paddedDomain(const Piece& piece, const Expr& body, const StepScope& scope);

/// The condition under which each loop that a Full step names has its whole range.
Conjunction fullCondition(const Step& step, const StepScope& scope);

} // namespace polyloom
