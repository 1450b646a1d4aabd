#include "clang/cxx_templates.hpp"

#include "clang/cxx_names.hpp"

namespace polyloom::c {
namespace {

std::string nameOfType(CXType type) {
  return typeName(take(clang_getTypeSpelling(clang_getCanonicalType(type))));
}

/// Whether the text of `function` can spell `type`: all its parts are declared before.
bool isNameable(const Unit& unit, CXType type, CXCursor function) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Pointer || isReference(type))
    return isNameable(unit, clang_getPointeeType(type), function);
  if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray)
    return isNameable(unit, clang_getArrayElementType(type), function);
  // An argument that is a value has no type here.
  if (type.kind != CXType_Record)
    return type.kind == CXType_Invalid ||
           (type.kind >= CXType_FirstBuiltin && type.kind <= CXType_LongDouble);
  const CXCursor record = clang_getTypeDeclaration(type);
  for (int k = 0; k < clang_Type_getNumTemplateArguments(type); ++k)
    if (!isNameable(unit, clang_Type_getTemplateArgumentAsType(type, k), function)) return false;
  return nameOfType(type).find('(') == std::string::npos && !isLocal(record) &&
         isAccessible(record, function) &&
         unit.offsetOf(clang_getCursorLocation(record)) <
             unit.offsetOf(clang_getCursorLocation(function));
}

/// Adds the instances of the file's templates that `function` uses, directly or not.
void addInstances(CXCursor function, std::vector<CXCursor>& found) {
  constexpr int mostInstances = 500;
  forEachCursor(function, [&](CXCursor part) {
    if (part.kind != CXCursor_CallExpr && part.kind != CXCursor_DeclRefExpr) return;
    const CXCursor used = clang_getCursorReferenced(part);
    if (!isFunction(used) || isFromSystem(used) || !isInstance(used)) return;
    const CXCursor definition = clang_getCursorDefinition(used);
    const auto isIt = [&](CXCursor other) { return clang_equalCursors(other, definition) != 0; };
    if (!isFunction(definition) || count(found) == mostInstances ||
        std::ranges::any_of(found, isIt))
      return;
    found.push_back(definition);
    addInstances(definition, found);
  });
}

} // namespace

bool isInstance(CXCursor function) {
  return clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function)) == 0;
}

std::vector<Source::Definition> withInstances(const Source& source) {
  std::vector<Source::Definition> functions;
  std::vector<Source::Definition> templates;
  for (const Source::Definition& definition : source.definitions())
    (isTemplate(definition.cursor) ? templates : functions).push_back(definition);
  std::vector<CXCursor> instances;
  if (!templates.empty())
    for (const Source::Definition& definition : functions)
      addInstances(definition.cursor, instances);
  for (const Source::Definition& pattern : templates) {
    const std::size_t before = functions.size();
    for (const CXCursor& instance : instances) {
      const Span span = spanOf(source.unit, instance);
      const auto isSameText = [&span](const Span& other) { return other.end == span.end; };
      if (pattern.holds(span.begin) && std::ranges::none_of(functions, isSameText) &&
          conditionsOfInstance(source.unit, instance))
        functions.push_back({span, instance});
    }
    if (functions.size() == before) functions.push_back(pattern);
  }
  std::ranges::stable_sort(functions, {}, &Span::begin);
  return functions;
}

std::optional<std::vector<std::string>> conditionsOfInstance(const Unit& unit, CXCursor function) {
  const CXCursor pattern = clang_getSpecializedCursorTemplate(function);
  // An explicit specialisation has a text of its own.
  if (!isInstance(function) ||
      spanOf(unit, clang_getCursorDefinition(pattern)).end != spanOf(unit, function).end)
    return std::vector<std::string>();
  if (pattern.kind != CXCursor_FunctionTemplate) {
    const CXType record = clang_getCursorType(clang_getCursorSemanticParent(function));
    if (!hasObject(function) || !isNameable(unit, record, function)) return std::nullopt;
    return std::vector{"__is_same(const __typeof__(*this), const " + nameOfType(record) + ")"};
  }
  if (function.kind != CXCursor_FunctionDecl || isClass(clang_getCursorLexicalParent(pattern)))
    return std::nullopt;
  std::vector<std::string> conditions;
  for (const CXCursor& parameter : childrenOf(clang_getCursorDefinition(pattern))) {
    if (parameter.kind < CXCursor_TemplateTypeParameter ||
        parameter.kind > CXCursor_TemplateTemplateParameter)
      continue;
    const int k = count(conditions);
    const std::string name = nameOf(parameter);
    const CXTemplateArgumentKind kind = clang_Cursor_getTemplateArgumentKind(function, k);
    if (name.empty()) return std::nullopt;
    if (kind == CXTemplateArgumentKind_Integral)
      conditions.push_back("(long long)" + name + " == " +
                           std::to_string(clang_Cursor_getTemplateArgumentValue(function, k)));
    else if (const CXType type = clang_Cursor_getTemplateArgumentType(function, k);
             kind == CXTemplateArgumentKind_Type && isNameable(unit, type, function))
      conditions.push_back("__is_same(" + name + ", " + nameOfType(type) + ")");
    else
      return std::nullopt;
  }
  if (count(conditions) != clang_Cursor_getNumTemplateArguments(function)) return std::nullopt;
  return conditions;
}

} // namespace polyloom::c
