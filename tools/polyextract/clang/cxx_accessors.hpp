#pragma once

#include "clang/cxx_library.hpp"

/// Calls of the user's functions that only return an expression.
namespace polyloom::c {

struct Formula {
  /// If the function returns a reference, this is the place that it refers to.
  Tree value;
  /// The conditions under which it throws or ends the program instead.
  std::vector<Tree> failures;
};

/// What a function returns. Nothing if it does more than test its arguments and name integers
/// first.
std::optional<Formula> formulaOf(const Procedure& function);

/// That formula, with the operands of `call` in the places of the parameters.
///
///     a(i, j)   =>   a.cells[i * a.columns + j]
std::optional<Formula> expanded(const Procedure& function, Formula formula, const CxxCall& call);

/// Likewise for a member function that names private members. Generated code cannot name those, so
/// it asks the function itself for a value, or for the origin and the strides of its elements.
///
///     a(i, j)   =>   (&a(0, 0))[i * (&a(1, 0) - &a(0, 0)) + j]
///
/// That is right if the address is linear in the arguments, and reads nothing outside the object.
std::optional<Tree> throughAccessor(Source& source, const Procedure& function, const Tree& value,
                                    const CxxCall& call);

} // namespace polyloom::c
