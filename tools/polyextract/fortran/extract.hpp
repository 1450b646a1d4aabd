#pragma once

#include "fortran/options.hpp"
#include "region/dialect.hpp"
#include "region/extraction.hpp"

namespace polyloom::fortran {

/// Models the marked regions of a Fortran file or, if it has no markers, all the nests that it can.
/// Throws an Error if a marked region is not valid Fortran.
Extraction extract(const std::string& path, const std::string& contents, const Options& options,
                   const Dialect& dialect);

} // namespace polyloom::fortran
