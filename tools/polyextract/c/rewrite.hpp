#pragma once

#include "c/excerpt.hpp"

/// Rewrites a copy of a statement in forms that can be modelled. What they cannot rewrite stays.
namespace polyloom::c {

/// Puts the bodies of small functions of the file in place of calls whose effects would be unknown.
///
///     c[i] = dot(a[i], b, n);   =>   { double *x = a[i], *y = b; ...; result = sum; } c[i] =
///     result;
void inlineCalls(Excerpt& excerpt, Node& statement);

/// A `switch` that never falls through becomes a chain of `if`s, and the copy of a structure a copy
/// of each member.
void simplifyForms(Node& statement);

} // namespace polyloom::c
