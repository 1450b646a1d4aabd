#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// The variables outside `function` that it reads, if threads may call it in any order: it is PURE
/// or ELEMENTAL, has only scalars, and only computes, with intrinsic functions and others like it.
std::optional<std::set<const Entity*>> variablesReadBy(const Entity& function);

} // namespace polyloom::fortran
