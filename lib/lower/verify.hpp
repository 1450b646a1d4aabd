#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// The first flaw in the structure of a kernel's code, or nothing: a variable or buffer outside its
/// scope, an element with the wrong number of subscripts, a node without the children of its kind.
/// The first `parameters` variables have values everywhere.
std::optional<std::string> flawIn(const Kernel& kernel, const Region& region, int parameters);

} // namespace polyloom
