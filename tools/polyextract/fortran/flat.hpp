#pragma once

#include "fortran/draft.hpp"

namespace polyloom::fortran {

/// Gives an array the dimensions that its last subscripts stand for, where these multiply a counter
/// by a variable. It assumes what keeps different subscripts on different elements.
///
///     a((j - 1)*lda + i)   =>   the model's a[j][i], which is `a(-lda + lda*$0 + $1)`
void unflatten(Evaluator& evaluator, Drafts& drafts);

} // namespace polyloom::fortran
