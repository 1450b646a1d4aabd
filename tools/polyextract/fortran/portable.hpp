#pragma once

#include "fortran/lower.hpp"

namespace polyloom::fortran {

/// Frees `tree`, a part of a callee, from the constants and kinds that the unit of `front` does not
/// share, so that it may stand there.
///
///     x(nx) = half * y + 1.0_dp   =>   x(64) = (1d0 / 2) * y + 1.0_8
///
/// A PARAMETER keeps its name if the unit has an integer one of that name, kind and value.
void makePortable(UnitFrontEnd& front, Tree& tree);

/// A USE statement that gives a BLOCK in `scope` the module variable `entity` as `name`, if one
/// does.
std::optional<std::string> useStatementFor(const Scope& scope, const Entity& entity,
                                           const std::string& name);

} // namespace polyloom::fortran
