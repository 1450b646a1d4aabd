#pragma once

#include "fortran/scope.hpp"

/// Derived types, and the procedures that are bound to them.
namespace polyloom::fortran {

/// Reads a line after the CONTAINS of a derived type.
void readBinding(const Line& line, Scope& components);

/// The derived type of a variable, or the parent of a type. Null if there is none that is known.
const Entity* derivedTypeOf(const Entity& entity);
bool extends(const Entity* type, const Entity* ancestor);
/// The component or binding that `type` declares or inherits, or null.
const Entity* memberOf(const Entity* type, const std::string& name);

/// The data components of a type that holds only numbers in storage of its own, and is not
/// finalised. Nothing for any other type.
std::optional<std::vector<const Entity*>> plainComponentsOf(const Entity* type);

} // namespace polyloom::fortran
