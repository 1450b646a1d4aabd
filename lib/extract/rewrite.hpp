#pragma once

#include "extract/excerpt.hpp"

/// Rewrites a copy of a statement in forms that can be modelled. What they cannot rewrite stays.
namespace polyloom::extract {

/// Puts the bodies of procedures in the place of calls whose effects would be unknown.
///
///     c[i] = dot(a[i], b, n);   =>   { double *x = a[i], *y = b; ...; result = sum; }
///                                    c[i] = result;
void inlineCalls(Excerpt& excerpt, Tree& statement);

/// Lets the guard make sure that the tests of C++ accessors pass, so that they need not be run.
///
///     if (i >= v.size()) throw ...;   =>   assume v.size() - i - 1 >= 0
void assumeChecksPass(const Excerpt& excerpt, Tree& statement);

/// Takes the rows of a C++ vector of vectors to have one length, and lets the guard test that.
///
///     for i { for j < a[i].size() ... }   =>   for i { for j < a[0].size() ... }
void assumeEvenRows(Excerpt& excerpt, Tree& nest);

/// Takes away C's conversions to pointers to rows of variable length.
///
///     double (*x)[m] = a;              =>   assume that the rows of a have m elements; x = a;
///     double (*x)[m] = (void *)p;
///     x[i][j] = 0;                     =>   p[i * m + j] = 0;
void simplifyRowPointers(Excerpt& excerpt, Tree& statement);

/// A `switch` that never falls through becomes a chain of `if`s, and the copy of a structure a copy
/// of each member.
void simplifyForms(const Builder& build, Tree& statement);

/// The expression `statement` in steps, with those increments of tracked variables on their own
/// that it mentions nowhere else. Empty if it has no increment inside it.
///
///     *p++ = a[++k];   =>   ++k; *p = a[k]; p++;
std::vector<Tree> withoutInnerSteps(const Tree& statement);

/// The statements that have the guard test that two integers are equal.
std::vector<Tree> assumedEqual(const Builder& build, const Tree& a, const Tree& b);

/// `statement`, for a guard that tests that `slack` is not negative. The memory that it reads is
/// then read early only where that holds.
Tree onlyWhere(const Builder& build, const Tree& slack, Tree statement);

/// A loop's body that does the same without `continue`.
///
///     if (c) { a; continue; } b;   =>   if (c) { a; } else { b; }
///
/// Where that is not enough, the rest of the body is wrapped in a DoWhile that runs once.
Tree withoutContinue(const Tree& body);

} // namespace polyloom::extract
