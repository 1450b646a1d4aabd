#pragma once

#include "fortran/excerpt.hpp"

namespace polyloom::fortran {

/// Conditions under which what the excerpt writes overlaps none of its other variables. The
/// standard says so of most. Throws a Refusal where no test can tell.
std::vector<std::string> overlapTests(const Excerpt& excerpt);

} // namespace polyloom::fortran
