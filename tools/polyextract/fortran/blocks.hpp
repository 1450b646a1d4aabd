#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Reads the declarations at the start of `lines`, and returns the lines after them.
std::span<const Line> parseSpecification(std::span<const Line> lines, Scope& scope);

/// Reads the executable part of `unit`. Throws a Fault if its constructs do not match up.
Constructs parseBlock(std::span<const Line> lines, Scope& unit);

} // namespace polyloom::fortran
