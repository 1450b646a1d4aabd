#pragma once

#include "fortran/draft.hpp"

namespace polyloom::fortran {

/// The loops that do the work of an assignment to an array, at the evaluator's point.
///
///     a(2:n) = b(1:n-1)   =>   do i = 2, n; a(i) = b(i - 1); end do
///
/// If the value may read an element that an earlier iteration has set, it goes through a new array.
/// Throws a Refusal.
Block loopsFor(Evaluator& evaluator, Drafts& drafts, const Node& assignment);

/// The bounds of an array in one dimension. Those of an empty array may be any that hold nothing.
std::pair<Term, Term> boundsOf(Excerpt& excerpt, const Term& array, int dimension);

/// `do counter = first, last`, where the counter belongs to the loop alone.
Node loopNode(Term counter, Term first, Term last, Block body);

} // namespace polyloom::fortran
