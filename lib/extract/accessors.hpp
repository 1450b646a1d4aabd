#pragma once

#include "extract/rules.hpp"

namespace polyloom::extract {

/// The new code finds the elements of some C++ objects by calling an accessor, as in
/// `&a(1, 0) - &a(0, 0)`. That is undefined if the object is empty. So this lets such calls run,
/// and the guard pass, only for sizes at which the original code uses an element of each such
/// object.
void protectAccessors(Assembly& assembly);

/// The steps of `place` that select a row of a vector or a span, so that the guard can test their
/// subscripts against its size. None unless all the steps that lead to its last pointer are such.
std::vector<int> sizedTablesIn(const Place& place);

} // namespace polyloom::extract
