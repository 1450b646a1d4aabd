#include "clang/cxx_private.hpp"

#include "clang/cxx_names.hpp"
#include "clang/cxx_templates.hpp"

namespace polyloom::c {

bool mayName(const Source& source, CXCursor field, CXCursor function) {
  const auto mentions = source.mentions.find(function);
  const auto isIt = [field](CXCursor other) { return clang_equalCursors(other, field) != 0; };
  return isAccessible(field, function) ||
         (mentions != source.mentions.end() && std::ranges::any_of(mentions->second.fields, isIt));
}

bool canReach(const Source& source, CXCursor field, CXCursor function) {
  if (mayName(source, field, function)) return true;
  const Unit& unit = source.unit;
  return source.dialect.isKnown && field.kind == CXCursor_FieldDecl &&
         clang_Cursor_getOffsetOfField(field) >= 0 &&
         unit.firstOffsetOf(field) < unit.offsetOf(clang_getCursorLocation(function)) &&
         isNameable(unit, clang_getCursorType(clang_getCursorSemanticParent(field)), function) &&
         isNameable(unit, clang_getCursorType(field), function);
}

// A cast in this form leads to a base class even if that is private. A reference is stored as a
// pointer.
std::string detourTo(CXCursor field) {
  const CXType type = clang_getCanonicalType(clang_getCursorType(field));
  const CXType record = clang_getCursorType(clang_getCursorSemanticParent(field));
  const std::string stored =
      isReference(type) ? nameOfType(clang_getPointeeType(type)) + ")*" : nameOfType(type) + ")";
  return join({"(*(__typeof__(", stored, "*)((char*)(::", nameOfType(record),
               "*)__builtin_addressof($) + ",
               std::to_string(clang_Cursor_getOffsetOfField(field) / 8), "))"},
              "");
}

} // namespace polyloom::c
