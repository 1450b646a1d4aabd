#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

/// A Block of loops that do the work of an assignment to a section, at the evaluator's point.
///
///     a(2:n) = b(1:n-1)   =>   do i = 2, n; a(i) = b(i - 1); end do
///
/// If the value may read an element that an earlier iteration has set, it goes through a new array.
/// Throws a Refusal.
Tree loopsFor(Evaluator& evaluator, const Tree& assignment);

} // namespace polyloom::extract
