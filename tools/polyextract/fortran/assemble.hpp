#pragma once

#include "fortran/excerpt.hpp"
#include "fortran/liveness.hpp"

namespace polyloom::fortran {

/// The model of `excerpt`, without numbers for its statements. Throws a Refusal or a Fault.
Region modelRegion(Excerpt& excerpt, Liveness& liveness, const LineTable& lines);

} // namespace polyloom::fortran
