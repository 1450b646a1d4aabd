#pragma once

#include "fortran/syntax.hpp"

namespace polyloom::fortran {

/// Puts each directive of OpenMP or OpenACC in `block`, with the statements that it governs and its
/// END directive, into one construct of the kind Directed.
Constructs withDirectivesGrouped(Constructs block);

} // namespace polyloom::fortran
