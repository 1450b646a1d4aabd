#pragma once

#include "c/source.hpp"

namespace polyloom::c {

/// Records in the variables of `function` which of them it changes, which it lets pointers reach,
/// and where builds with other options may use them.
void findEscapes(Source& source, const Function& function);

} // namespace polyloom::c
