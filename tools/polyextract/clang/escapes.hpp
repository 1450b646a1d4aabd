#pragma once

#include "clang/source.hpp"

namespace polyloom::c {

/// Records that a pointer may reach the variable that holds `place`, if one does.
void letEscape(Source& source, const Tree& place);

/// Records in the variables of `function` which of them it lets pointers reach,
/// and where builds with other options may use them.
void findEscapes(Source& source, const Procedure& function);

} // namespace polyloom::c
