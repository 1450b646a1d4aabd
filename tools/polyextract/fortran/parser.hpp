#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Reads the program units of `file`, and adds its modules to `library`. Returns all units and
/// procedures in textual order.
std::vector<const Scope*> parseUnits(const File& file, Library& library);

} // namespace polyloom::fortran
