#pragma once

#include "extract/dialect.hpp"
#include "extract/extraction.hpp"
#include "fortran/options.hpp"

namespace polyloom::fortran {

/// Models the marked regions of a Fortran file or, if it has no markers, all the nests that it can.
/// Throws an Error if a marked region is not valid Fortran. If it `onlyLowers`, it dumps the units
/// instead.
Extraction extractFile(const std::string& path, const std::string& contents, const Options& options,
                       const Dialect& dialect, bool onlyLowers);

} // namespace polyloom::fortran
