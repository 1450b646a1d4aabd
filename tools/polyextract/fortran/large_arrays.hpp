#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Adds to `program` the edits that keep the large local arrays of `unit` off the stack. gfortran
/// makes them static, but not under `-fopenmp`. A main program saves them. A procedure allocates
/// them, since the user's own threads may call it:
///
///     real w(n, n)    =>    real w(:,:)
///                           allocatable w
///                           allocate (w(n, n))
///
/// `start` is the byte after the declarations.
void keepOffStack(const Scope& unit, int start, Program& program);

} // namespace polyloom::fortran
