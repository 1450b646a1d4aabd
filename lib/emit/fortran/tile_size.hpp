#pragma once

#include "emit/fortran/lines.hpp"
#include "emit/fortran/variables.hpp"

namespace polyloom {

/// Sets the variable `name` to what POLYLOOM_TILE gives, or else to `usual`. A wrong value is
/// reported and removed, so that it is reported once.
void readTileSize(const std::string& name, int usual, const FortranVariables& variables,
                  FortranLines& lines);

} // namespace polyloom
