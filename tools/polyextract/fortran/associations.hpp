#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Gives an obstacle to each name of the ASSOCIATE `construct` whose selector may not stand in its
/// place, since the statements may change a variable that the selector was computed from.
///
///     associate (column => a(:, j));  j = j + 1;  column(1) = 0
void checkSelectors(const Construct& construct, Scope& names);

} // namespace polyloom::fortran
