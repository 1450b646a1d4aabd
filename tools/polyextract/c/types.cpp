#include "c/types.hpp"

#include "c/unit.hpp"

namespace polyloom::c {
namespace {

/// Whether `type` comes from libclang, and not from a node that is not in the source.
bool isParsed(CXType type) {
  return type.data[0] != nullptr;
}

CXTypeKind kindOf(CXType type) {
  return isParsed(type) ? clang_getCanonicalType(type).kind : type.kind;
}

CXType bare(CXType type) {
  return clang_getUnqualifiedType(clang_getCanonicalType(type));
}

std::optional<Type::Kind> arithmeticKind(CXType type) {
  const CXTypeKind kind = type.kind;
  if (kind == CXType_Bool) return Type::Kind::Bool;
  if (kind >= CXType_Char_U && kind <= CXType_ULongLong) return Type::Kind::Unsigned;
  if (kind >= CXType_Char_S && kind <= CXType_LongLong) return Type::Kind::Signed;
  if (kind >= CXType_Float && kind <= CXType_LongDouble) return Type::Kind::Real;
  if (kind == CXType_Complex && arithmeticKind(clang_getElementType(type)) == Type::Kind::Real)
    return Type::Kind::Complex;
  return std::nullopt;
}

} // namespace

std::optional<Type> arithmeticType(CXType type) {
  if (!isParsed(type)) {
    if (type.kind == CXType_Long) return Type{Type::Kind::Signed, sizeof(long), "long"};
    return type.kind == CXType_Int ? std::optional(Type{Type::Kind::Signed, sizeof(int), "int"})
                                   : std::nullopt;
  }
  type = bare(type);
  if (type.kind == CXType_Enum)
    return arithmeticType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  const std::optional<Type::Kind> kind = arithmeticKind(type);
  if (!kind) return std::nullopt;
  if (kind == Type::Kind::Bool) return Type{*kind, 1, "_Bool"};
  return Type{*kind, static_cast<int>(clang_Type_getSizeOf(type)),
              take(clang_getTypeSpelling(type))};
}

std::optional<Type> integerType(CXType type) {
  std::optional<Type> result = arithmeticType(type);
  return result && result->isInteger() ? result : std::nullopt;
}

bool isVoid(CXType type) {
  return kindOf(type) == CXType_Void;
}

bool isArray(CXType type) {
  return hasExtent(type) || kindOf(type) == CXType_IncompleteArray;
}

bool isPointerOrArray(CXType type) {
  return kindOf(type) == CXType_Pointer || isArray(type);
}

bool hasExtent(CXType type) {
  return kindOf(type) == CXType_ConstantArray || kindOf(type) == CXType_VariableArray;
}

bool isRecord(CXType type) {
  return kindOf(type) == CXType_Record;
}

bool isVolatile(CXType type) {
  return isParsed(type) && clang_isVolatileQualifiedType(clang_getCanonicalType(type)) != 0;
}

bool isConst(CXType type) {
  return isParsed(type) && clang_isConstQualifiedType(clang_getCanonicalType(type)) != 0;
}

CXType targetOf(CXType type) {
  type = clang_getCanonicalType(type);
  return isArray(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}

bool isSameType(CXType a, CXType b) {
  return clang_equalTypes(bare(a), bare(b)) != 0;
}

std::vector<CXCursor> fieldsOf(CXType record) {
  std::vector<CXCursor> fields;
  const auto collect = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(clang_getCanonicalType(record), collect, &fields);
  return fields;
}

} // namespace polyloom::c
