#include "clang/types.hpp"

#include "clang/cxx_names.hpp"
#include "clang/cxx_private.hpp"

#include <bit>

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

std::string placeOf(CXCursor field) {
  return nameOf(field) + " at " + std::to_string(clang_Cursor_getOffsetOfField(field));
}

/// C++ converts no integer to an enumeration by itself, and has a class for complex numbers. Such a
/// number keeps the name of its type. This is empty unless that name is valid in any function.
std::string nameOfNumberClass(CXType bare) {
  if (bare.kind != CXType_Enum && !isComplex(bare)) return "";
  const std::string name = typeName(take(clang_getTypeSpelling(bare)));
  const CXCursor declaration = clang_getTypeDeclaration(bare);
  const bool isPublic = !isLocal(declaration) && isAccessible(declaration, clang_getNullCursor());
  return isPublic && name.find_first_of("(,") == std::string::npos &&
                 (bare.kind != CXType_Enum ||
                  numberKind(bareType(clang_getEnumDeclIntegerType(declaration))) >
                      Type::Kind::Bool)
             ? "::" + name
             : "";
}

/// Why `field` may share its bytes with another, if it may.
std::optional<Refusal> sharingOf(CXCursor field) {
  if (nameOf(field).empty() || clang_Cursor_isBitField(field) != 0)
    return Refusal{0, "a bit-field or a member without a name", Reason::SharedBytes};
  for (CXCursor record = clang_getCursorSemanticParent(field); isClass(record);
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
  const std::string name = isCxx_ ? nameOfNumberClass(type) : "";
  if (type.kind == CXType_Enum && (!isCxx_ || !name.empty()))
    type = bareType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  if (!name.empty())
    result.number = {numberKind(type).value_or(Type::Kind::Complex),
                     static_cast<int>(clang_Type_getSizeOf(type)), name};
  else if (const std::optional<Type::Kind> kind = numberKind(type))
    result.number = {*kind, static_cast<int>(clang_Type_getSizeOf(type)),
                     kind == Type::Kind::Bool && !isCxx_ ? "_Bool"
                                                         : take(clang_getTypeSpelling(type))};
  else if (type.kind != CXType_Void)
    result.shape = &shapeOf(type);
  return result;
}

std::string Types::layoutOf(CXType bare) {
  const auto identity = [](const void* address) {
    return std::to_string(std::bit_cast<std::uintptr_t>(address));
  };
  if (bare.kind == CXType_VariableArray) return identity(bare.data[0]);
  for (const CXType inner : {clang_getPointeeType(bare), clang_getArrayElementType(bare)})
    if (inner.kind != CXType_Invalid) return identity(of(inner).shape);
  if (bare.kind != CXType_Record && bare.kind != CXType_Enum) return "as spelt";
  if (clang_Type_getSizeOf(bare) < 0) return "";
  std::string layout = std::to_string(clang_Type_getSizeOf(bare));
  if (bare.kind == CXType_Record)
    for (const CXCursor& field : fieldsOf(bare))
      layout += "; " + placeOf(field) + " " +
                take(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(field))));
  return layout;
}

Shape& Types::shapeOf(CXType bare) {
  if (const auto known = shapes_.find(bare.data[0]); known != shapes_.end()) return *known->second;
  const std::string spelling = take(clang_getTypeSpelling(bare));
  const std::string layout = layoutOf(bare);
  const auto [first, last] = spelt_.equal_range(spelling);
  auto entry = std::find_if(first, last, [&layout](const auto& other) {
    return other.second.layout == layout || other.second.layout.empty() || layout.empty();
  });
  const bool isNew = entry == last;
  if (isNew) entry = spelt_.emplace(spelling, Spelt{layout, {.spelling = spelling}});
  Shape& shape = *(shapes_[bare.data[0]] = &entry->second.shape);
  if (layout.empty())
    incomplete_.emplace(clang_Cursor_getTranslationUnit(clang_getTypeDeclaration(bare)), &shape);
  else
    entry->second.layout = layout;
  if (isNew) describe(shape, bare);
  return shape;
}

bool Types::isIncompleteIn(CXCursor cursor, const Shape& record) const {
  return incomplete_.contains({clang_Cursor_getTranslationUnit(cursor), &record});
}

void Types::describe(Shape& shape, CXType bare) {
  shape.isOpen = bare.kind == CXType_IncompleteArray;
  if (bare.kind == CXType_Pointer || isReference(bare) || isIterator(bare)) {
    shape.kind = Shape::Kind::Pointer;
    shape.target = of(clang_getPointeeType(
        bare.kind == CXType_Record ? clang_Type_getTemplateArgumentAsType(bare, 0) : bare));
  } else if (shape.isOpen || bare.kind == CXType_ConstantArray ||
             bare.kind == CXType_VariableArray) {
    shape.kind = Shape::Kind::Array;
    shape.target = of(clang_getArrayElementType(bare));
    shape.extent = std::max<std::int64_t>(clang_getArraySize(bare), 0);
  } else if (bare.kind == CXType_Record) {
    shape.kind = Shape::Kind::Record;
    shape.hasConstructor = isCxx_ && clang_isPODType(bare) == 0;
  }
}

DataType Types::whole(CXType type) {
  DataType result = of(type);
  if (result.isArray()) whole(clang_getArrayElementType(bareType(type)));
  if (!result.isRecord() || !result.shape->members.empty()) return result;
  const std::vector<CXCursor> fields = fieldsOf(bareType(type));
  const auto isHidden = [](CXCursor field) {
    return clang_getCXXAccessSpecifier(field) > CX_CXXPublic;
  };
  if (isCxx_ && (!isPlainData(type) || std::ranges::any_of(fields, isHidden))) return result;
  if (libraryName(clang_getTypeDeclaration(bareType(type))) == "array") {
    if (const Variable* all = elementsOfArray(type)) shapeOf(bareType(type)).members = {all};
    whole(clang_Type_getTemplateArgumentAsType(bareType(type), 0));
    return result;
  }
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
  if (!isNew) return entry->second;
  const DataType record = of(clang_getCursorType(clang_getCursorSemanticParent(field)));
  const auto [place, isFirst] = fields_.try_emplace({record.shape, placeOf(field)});
  Variable& member = place->second;
  entry->second = &member;
  if (!isFirst) return &member;
  const CXType type = clang_getCursorType(field);
  member = {.name = nameOf(field),
            .type = of(type),
            .isBound = isReference(type),
            .obstacle = sharingOf(field),
            .origin = &entry->first};
  if (member.isBound) member.spelling = "(&$." + member.name + ")";
  member.type.isConst = member.type.isConst || member.isBound;
  if (isIterator(type)) member.obstacle = {0, "an iterator that is a member", Reason::Pointer};
  if (hidesMembers_ && clang_getCXXAccessSpecifier(field) > CX_CXXPublic)
    member.detour = detourTo(field);
  return &member;
}

void Types::hideMembers(const std::function<bool(CXCursor)>& mayName) {
  hidesMembers_ = true;
  for (auto& [place, member] : fields_)
    if (const CXCursor field = cursorOf(member.origin);
        clang_getCXXAccessSpecifier(field) > CX_CXXPublic)
      member.detour = mayName(field) ? "" : detourTo(field);
}

const Variable* Types::computed(const DataType& record, const Variable& model) {
  return &computed_.try_emplace({record.shape, model.spelling}, model).first->second;
}

const Variable* Types::elementsOfArray(CXType type) {
  type = bareType(type);
  const auto extent = static_cast<std::int64_t>(
      clang_Cursor_getTemplateArgumentUnsignedValue(clang_getTypeDeclaration(type), 1));
  if (extent <= 0) return nullptr;
  const Shape shape{.kind = Shape::Kind::Array,
                    .target = of(clang_Type_getTemplateArgumentAsType(type, 0)),
                    .extent = extent};
  const Shape& own = wrappedArrays_.try_emplace(of(type).shape, shape).first->second;
  return computed(of(type), {.name = "data", .spelling = "$", .type = {.shape = &own}});
}

std::optional<std::string> textOfSameType(const Tree& node) {
  if (node.is(Kind::Variable)) return node.variable->text();
  const bool isMoved = node.is(Op::Add) || node.is(Op::Subtract) || node.is(Kind::Assign) ||
                       &unconverted(node) != &node;
  if (isMoved && node.type.isPointerOrArray()) return textOfSameType(node[0]);
  std::optional<std::string> base =
      node.isPlace() || node.is(Op::AddressOf) ? textOfSameType(node[0]) : std::nullopt;
  if (!base) return base;
  if (node.is(Op::AddressOf)) return "(&" + *base + ")";
  return node.is(Kind::Member) ? node.member->text(*base) : *base + "[0]";
}

} // namespace polyloom::c
