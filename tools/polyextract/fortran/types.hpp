#pragma once

#include "fortran/scope.hpp"

/// Types and constant expressions.
namespace polyloom::fortran {

/// Throws a Refusal at `offset` for a kind that the model has no size for.
Type typeOfKind(Type::Kind base, const Int& kind, int offset);
/// The type that `real`, `integer` and so on have without a kind, or `double precision` has.
Type defaultType(Type::Kind base, const Kinds& kinds = {}, int offset = 0);
Type doubleType(Type::Kind base, const Kinds& kinds, int offset);
/// The kind that a declaration or a literal gets by naming `kind`.
Int replacedKind(Type::Kind base, const Int& kind, const Kinds& kinds);
int kindOf(const Type& type);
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
