#pragma once

#include "ir/expr.hpp"

#include <string_view>

/// What an opaque condition needs if the program is in Fortran.
namespace polyloom {

/// Such as `.and.`.
bool startsWithDottedWord(std::string_view text);

/// No declarations are at hand, so the place of a name tells its type: it is logical where a truth
/// value is needed. Counters and parameters are default integers in arguments, as the source's
/// would be. MOD and the bit functions of integers become operators, which can be evaluated.
void giveFortranTypes(Expr& condition);

} // namespace polyloom
