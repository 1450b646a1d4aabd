#pragma once

#include "fortran/excerpt.hpp"

/// What a CALL may do. The procedure is never read, wherever it stands.
namespace polyloom::fortran {

/// Whether calls in `run` are worth a model: each lies in a loop, and each loop holds one. Other
/// loops are better off in regions of their own.
bool isAllAboutCalls(std::span<const Node> run);

/// Whether a procedure may use `variable` without getting it as an argument. Any array counts,
/// since an earlier call may have kept its address.
bool isExposed(const Excerpt& excerpt, const Term& variable);

/// Adds the exposed variables to the terms of each Call. Throws a Refusal if the model would take
/// for granted what a call may change or see.
void exposeVariables(Excerpt& excerpt);

} // namespace polyloom::fortran
