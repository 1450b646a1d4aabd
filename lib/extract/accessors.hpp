#pragma once

#include "extract/rules.hpp"

namespace polyloom::extract {

/// The new code finds the elements of some C++ objects by calling an accessor, as in
/// `&a(1, 0) - &a(0, 0)`. That is undefined if the object is empty. So this lets such calls run,
/// and the guard pass, only for sizes at which the original code uses an element of each such
/// object.
void protectAccessors(Assembly& assembly);

} // namespace polyloom::extract
