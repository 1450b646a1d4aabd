#pragma once

#include "clang/cxx_library.hpp"

/// Calls of the user's functions that only return an expression.
namespace polyloom::c {

/// The expression that a function returns, or null unless that is all it does. If the function
/// returns a reference, this is the place that it refers to.
const Tree* returnedBy(const Procedure& function);

/// That expression, with the operands of `call` in the places of the parameters.
///
///     a(i, j)   =>   a.cells[i * a.columns + j]
std::optional<Tree> expanded(const Procedure& function, const CxxCall& call);

/// Likewise for a member function that names private members. Generated code cannot name those, so
/// it asks the function itself for a value, or for the origin and the strides of its elements.
///
///     a(i, j)   =>   (&a(0, 0))[i * (&a(1, 0) - &a(0, 0)) + j]
///
/// That is right if the address is linear in the arguments, and reads nothing outside the object.
std::optional<Tree> throughAccessor(Source& source, const Procedure& function, const CxxCall& call);

} // namespace polyloom::c
