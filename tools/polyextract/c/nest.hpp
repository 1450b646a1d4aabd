#pragma once

#include "c/draft.hpp"
#include "c/evaluator.hpp"

namespace polyloom::c {

/// Splits the evaluator's excerpt into affine loops and conditions, and the statements inside them.
/// Throws a Refusal.
Drafts draftStatements(Evaluator& evaluator);

} // namespace polyloom::c
