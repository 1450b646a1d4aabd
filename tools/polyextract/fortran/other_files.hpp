#pragma once

#include "compiler/reading.hpp"
#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// How to read the file of `reading`, which is the main one or one of --with.
Options optionsOf(const Invocation& invocation, const Reading& reading);

/// Adds to `library` the units of the files that --module, --interface and --with name. Returns the
/// paths of these, and of the files that they include.
std::vector<std::string> readOtherFiles(const Readings& readings, Library& library);

} // namespace polyloom::fortran
