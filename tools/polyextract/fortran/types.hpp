#pragma once

#include "fortran/scope.hpp"

/// Types and constant expressions, with the kinds that gfortran and flang have by default.
namespace polyloom::fortran {

/// Throws a Refusal at `offset` for a kind that the model has no size for.
Type typeOfKind(Type::Kind base, const Int& kind, int offset);
Type defaultType(Type::Kind base);
Type wideInteger();
int kindOf(const Type& type);
bool isSameType(const Type& a, const Type& b);
bool isNumber(const Type& type);
/// The type of arithmetic on both.
Type promoted(const Type& a, const Type& b);

/// As it is declared or implied. Null if it has none.
const TypeSpec* specOf(const Entity& entity);
/// Void for a derived type or a character. These throw a Refusal if the kind is not known.
Type typeOf(const Entity& entity, int offset);
Type typeOfLiteral(const Term& literal, const Scope& scope);

/// The value of an integer constant expression, if it can be found.
std::optional<Int> constantValue(const Term& term, const Scope& scope);

} // namespace polyloom::fortran
