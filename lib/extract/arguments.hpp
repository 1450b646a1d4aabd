#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// What an argument passes, without the Reference around it.
const Tree& passed(const Tree& argument);

/// `body`, which is that of `callee`, as it can stand in the place of `call`: a Block that declares
/// variables of its own, and in which the arguments take the place of the parameters.
///
/// A parameter that is a copy becomes a variable with the argument's value. One that is a reference
/// becomes the argument itself, and an array a view of the array from which its argument comes:
///
///     call axpy(n, b(k, j), a(1, k), c(2:, j))
///     y(i) = y(i) + alpha*x(i)                  =>   c(i + 1, j) = c(i + 1, j) + b(k, j)*a(i, k)
///
/// Nothing if some argument has no such form.
std::optional<Tree> withArguments(Excerpt& excerpt, const Tree& call, const Procedure& callee,
                                  Tree body);

} // namespace polyloom::extract
