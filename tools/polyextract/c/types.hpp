#pragma once

#include "ir/expr.hpp"

#include <clang-c/Index.h>

#include <optional>

/// Questions about C's types. libclang reports a parameter that is declared as an array, and the
/// pointers computed from it, with the array's type.
namespace polyloom::c {

std::optional<Type> arithmeticType(CXType type);
/// Of at most 64 bits, and not `_Bool`.
std::optional<Type> integerType(CXType type);
bool isVoid(CXType type);
bool isArray(CXType type);
bool isPointerOrArray(CXType type);
/// Whether it is an array that `sizeof` can measure.
bool hasExtent(CXType type);
bool isRecord(CXType type);
bool isVolatile(CXType type);
bool isConst(CXType type);
std::vector<CXCursor> fieldsOf(CXType record);
/// What a pointer points to, or an array's element.
CXType targetOf(CXType type);
/// Apart from outer qualifiers and aliases.
bool isSameType(CXType a, CXType b);

} // namespace polyloom::c
