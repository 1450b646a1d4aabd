#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Each unit declares the members of a COMMON block for itself. This finds those that are one
/// variable, since they start at the same byte and have the same type and bounds.
class CommonBlocks {
public:
  /// The declarations of `unit`, or else of its host, take precedence over all that are met later.
  explicit CommonBlocks(const Scope& unit) : unit_(unit) {}

  /// The first member that was met which is one variable with `entity`. That is `entity` itself
  /// for any other variable. Null if a callee gives it bytes that others use in another way.
  /// What the unit's own statements name `isOwn`, and always stands for itself.
  const Entity* representativeOf(const Entity& entity, bool isOwn);

private:
  const Scope& unit_;
  /// The representatives, by their block.
  std::map<std::string, std::vector<const Entity*>> members_;
};

/// Whether two members of COMMON blocks are declared by different units, and may share a byte.
bool mayOverlapInCommon(const Entity& a, const Entity& b);

} // namespace polyloom::fortran
