#pragma once

#include "clang/cxx_reader.hpp"

/// Small classes of numbers, such as a vector of three. A temporary one is a List of its members.
///
///     p = a + b;   =>   { Point value = {a.x + b.x, a.y + b.y}; p = value; }
namespace polyloom::c {

/// The `member` of `whole`, which may be a List.
Tree memberOf(Tree whole, const Variable* member);

/// The List that the constructor `definition` makes, given its initialisers by their fields.
/// Nothing unless they set all the members of plain data, and the body does nothing more.
std::optional<Tree> constructedBy(Source& source, CXCursor definition, const Procedure& function,
                                  const CursorMap<Tree>& initialisers);

/// The List of a class whose members are numbers with literal initialisers, as in `double x = 0;`.
std::optional<Tree> usualValueOf(FunctionReader& reader, CXType type);

/// If the expression `statement` stores a List, or passes a temporary by reference, puts that value
/// in a variable first.
void nameTemporary(FunctionReader& reader, Tree& statement, CXCursor cursor);

/// The operators of a small class repeat a scalar operand for each member. If the first of these
/// `declarations` repeats a costly one, this declares a variable for it before.
///
///     Point p = {sqrt(s) * a.x, sqrt(s) * a.y};   =>   double f = sqrt(s); Point p = {f * a.x, f *
///     a.y};
void nameRepeatedValue(FunctionReader& reader, std::vector<Tree>& declarations, CXCursor statement);

} // namespace polyloom::c
