#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

/// Whether `statement` assigns an array expression with a MATMUL, and so does not become loops.
bool multipliesMatrices(const Tree& statement);

/// Whether `statement` is a Where, a Forall, or an Assign or If that itself works on arrays,
/// and becomes loops.
bool worksOnArrays(const Tree& statement);

/// A Block that does the work of such a statement, at the evaluator's point. It may hold simpler
/// statements of that sort.
///
///     a(2:n) = b(1:n-1)        =>   do i = 2, n; a(i) = b(i - 1); end do
///     where (a > 0) b = 1 / a  =>   do i = 1, n; if (a(i) > 0) b(i) = 1 / a(i); end do
///
/// If a value or a mask may read an element that an earlier iteration has set, it goes through a
/// new array. Throws a Refusal.
Tree loopsFor(Evaluator& evaluator, const Tree& statement);

} // namespace polyloom::extract
