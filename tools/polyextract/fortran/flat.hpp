#pragma once

#include "fortran/draft.hpp"

namespace polyloom::fortran {

/// Gives an array the dimensions that its last subscripts stand for, where these multiply a counter
/// by a variable. It assumes what keeps different subscripts on different elements.
///
///     a((j - 1)*lda + i)   =>   the model's a[j][i], which is `a(-lda + lda*$0 + $1)`
///
/// In another dimension, subscripts may share one stride that is not known.
///
///     a(k + s*i, j)        =>   the model's a[j][i], which is `a(k + s*$1, $0)`
void unflatten(Evaluator& evaluator, Drafts& drafts);

} // namespace polyloom::fortran
