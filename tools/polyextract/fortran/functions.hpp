#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// What a function does besides taking its arguments, with all that it calls.
struct FunctionSummary {
  /// The variables outside it that it reads.
  std::set<const Entity*> variables;
  /// Whether it may call a function that has a vector form, such as `exp`.
  bool usesVectorMath = false;
};

/// Nothing unless threads may call `function` in any order: it is PURE or ELEMENTAL, has only
/// scalars, and only computes, with intrinsic functions and others like it.
std::optional<FunctionSummary> summaryOf(const Entity& function);

} // namespace polyloom::fortran
