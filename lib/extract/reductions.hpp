#pragma once

#include "extract/draft.hpp"

/// Brings reductions into the form that the model knows: a statement that does nothing else.
namespace polyloom::extract {

/// The statements that must stand before and after a construct.
struct Frame {
  std::vector<Tree> before;
  std::vector<Tree> after;
};

/// Replaces the reduction of `variable` by And or Or in `construct` with a count of the iterations
/// that decide it, and returns the variable that counts. Null if the construct uses `variable` in
/// another way.
///
///     for i { ok = ok && a[i] > 0; }   =>   n = 0; for i { if (!(a[i] > 0)) n = n + 1; }
///                                           ok = ok && n == 0;
const Variable* countInsteadOfLogic(Excerpt& excerpt, Tree& construct, const Variable* variable,
                                    Op op, Frame& frame);

/// Threads can share a variable that one statement reduces. So each further statement of
/// `construct` that updates `reduced` gets a variable of its own. Returns these.
///
///     for i { s += a[i]; s += b[i]; }   =>   t = 0; for i { s += a[i]; t += b[i]; } s = s + t;
std::vector<Directive::Reduced> separateUpdates(Excerpt& excerpt, Tree& construct,
                                                const Directive::Reduced& reduced, Frame& frame);

/// Whether the If `choice`, within `loops`, does more than update a variable that those loops
/// reduce. Its statements must then be taken one by one. Such a variable is one of a `reduction`
/// clause, or an integer that the loops only add to.
bool hidesReduction(const Tree& choice, const std::vector<Draft::Loop>& loops);

} // namespace polyloom::extract
