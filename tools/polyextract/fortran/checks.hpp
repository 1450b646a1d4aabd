#pragma once

#include "extract/excerpt.hpp"
#include "fortran/lower.hpp"

namespace polyloom::fortran {

/// What the guard must test, in this order, for a model of `excerpt` to be right: that kinds are as
/// they were read, that variables exist, that macros are as they were read, and that pointers
/// overlap nothing. The excerpt stands in `lines` of `scope`. Throws a Refusal where no test can
/// tell.
std::vector<BuildCheck> guardsFor(UnitFrontEnd& front, const Scope& scope,
                                  std::span<const Line> lines, const Excerpt& excerpt);

} // namespace polyloom::fortran
