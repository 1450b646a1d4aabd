#include "clang/types.hpp"

namespace polyloom::c {
namespace {

CXType bareType(CXType type) {
  return clang_getUnqualifiedType(clang_getCanonicalType(type));
}

std::optional<Type::Kind> numberKind(CXType type) {
  const CXTypeKind kind = type.kind;
  if (kind == CXType_Bool) return Type::Kind::Bool;
  if (kind >= CXType_Char_U && kind <= CXType_ULongLong) return Type::Kind::Unsigned;
  if (kind >= CXType_Char_S && kind <= CXType_LongLong) return Type::Kind::Signed;
  if (kind >= CXType_Float && kind <= CXType_LongDouble) return Type::Kind::Real;
  if (kind == CXType_Complex && numberKind(clang_getElementType(type)) == Type::Kind::Real)
    return Type::Kind::Complex;
  return std::nullopt;
}

/// Why `field` may share its bytes with another, if it may.
std::optional<Refusal> sharingOf(CXCursor field) {
  if (nameOf(field).empty() || clang_Cursor_isBitField(field) != 0)
    return Refusal{0, "a bit-field or a member without a name", Reason::SharedBytes};
  for (CXCursor record = clang_getCursorSemanticParent(field);
       record.kind == CXCursor_StructDecl || record.kind == CXCursor_UnionDecl;
       record = clang_getCursorSemanticParent(record)) {
    if (record.kind == CXCursor_UnionDecl)
      return Refusal{0, "a member of a union", Reason::SharedBytes};
    if (clang_Cursor_isAnonymousRecordDecl(record) == 0) break;
  }
  return std::nullopt;
}

} // namespace

CXCursor cursorOf(const void* origin) {
  return origin != nullptr ? *static_cast<const CXCursor*>(origin) : clang_getNullCursor();
}

DataType Types::of(CXType type) {
  if (type.kind == CXType_Invalid) return {};
  type = clang_getCanonicalType(type);
  DataType result{.isConst = clang_isConstQualifiedType(type) != 0,
                  .isVolatile = clang_isVolatileQualifiedType(type) != 0};
  type = bareType(type);
  if (type.kind == CXType_Enum)
    type = bareType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  if (const std::optional<Type::Kind> kind = numberKind(type))
    result.number = {*kind, static_cast<int>(clang_Type_getSizeOf(type)),
                     kind == Type::Kind::Bool ? "_Bool" : take(clang_getTypeSpelling(type))};
  else if (type.kind != CXType_Void)
    result.shape = &shapeOf(type);
  return result;
}

Shape& Types::shapeOf(CXType bare) {
  const auto [entry, isNew] = shapes_.try_emplace(bare.data[0]);
  Shape& shape = entry->second;
  if (!isNew) return shape;
  shape.spelling = take(clang_getTypeSpelling(bare));
  shape.isOpen = bare.kind == CXType_IncompleteArray;
  if (bare.kind == CXType_Pointer) {
    shape.kind = Shape::Kind::Pointer;
    shape.target = of(clang_getPointeeType(bare));
  } else if (shape.isOpen || bare.kind == CXType_ConstantArray ||
             bare.kind == CXType_VariableArray) {
    shape.kind = Shape::Kind::Array;
    shape.target = of(clang_getArrayElementType(bare));
    shape.extent = std::max<std::int64_t>(clang_getArraySize(bare), 0);
  } else if (bare.kind == CXType_Record) {
    shape.kind = Shape::Kind::Record;
  }
  return shape;
}

DataType Types::whole(CXType type) {
  DataType result = of(type);
  if (result.isArray()) whole(clang_getArrayElementType(bareType(type)));
  if (!result.isRecord() || !result.shape->members.empty()) return result;
  std::vector<CXCursor> fields;
  const auto collect = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(bareType(type), collect, &fields);
  for (const CXCursor& field : fields) {
    shapeOf(bareType(type)).members.push_back(member(field));
    whole(clang_getCursorType(field));
  }
  return result;
}

DataType Types::pointerTo(const DataType& target) {
  return {.shape = &pointers_.emplace_back(Shape{.kind = Shape::Kind::Pointer, .target = target})};
}

const Variable* Types::member(CXCursor field) {
  const auto [entry, isNew] = members_.try_emplace(field);
  if (isNew)
    entry->second = {.name = nameOf(field),
                     .type = of(clang_getCursorType(field)),
                     .obstacle = sharingOf(field),
                     .origin = &entry->first};
  return &entry->second;
}

std::optional<std::string> textOfSameType(const Tree& node) {
  if (node.is(Kind::Variable)) return node.variable->name;
  const bool isMoved = node.is(Op::Add) || node.is(Op::Subtract) || node.is(Kind::Assign) ||
                       &unconverted(node) != &node;
  if (isMoved && node.type.isPointerOrArray()) return textOfSameType(node[0]);
  std::optional<std::string> base =
      node.isPlace() || node.is(Op::AddressOf) ? textOfSameType(node[0]) : std::nullopt;
  if (!base) return base;
  if (node.is(Op::AddressOf)) return "(&" + *base + ")";
  return node.is(Kind::Member) ? *base + "." + node.member->name : *base + "[0]";
}

} // namespace polyloom::c
