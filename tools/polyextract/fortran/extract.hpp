#pragma once

#include "compiler/reading.hpp"
#include "extract/extraction.hpp"

namespace polyloom::fortran {

/// Models the marked regions of a Fortran file or, if it has no markers, all the nests that it can.
/// Throws an Error if a marked region is not valid Fortran. If it `onlyLowers`, it dumps the units
/// instead.
Extraction extractFile(const Readings& readings, bool onlyLowers);

} // namespace polyloom::fortran
