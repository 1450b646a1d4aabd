#include "clang/cxx_templates.hpp"

#include "clang/cxx_names.hpp"

namespace polyloom::c {
namespace {

/// The definition whose text an instance is made from. A member template of a class template is
/// instantiated in two steps.
CXCursor patternOf(CXCursor instance) {
  while (isInstance(instance)) instance = clang_getSpecializedCursorTemplate(instance);
  const CXCursor definition = clang_getCursorDefinition(instance);
  return clang_Cursor_isNull(definition) == 0 ? definition : instance;
}

bool isInInstance(CXCursor scope) {
  return isClass(scope) &&
         (isInstance(scope) || isInInstance(clang_getCursorSemanticParent(scope)));
}

/// A condition for each argument of the function template itself. False if one has none.
bool addArguments(const Unit& unit, CXCursor function, std::vector<std::string>& conditions) {
  // libclang tells the arguments of a member function only to a cursor of this kind.
  CXCursor plain = function;
  plain.kind = CXCursor_FunctionDecl;
  std::vector<CXCursor> parameters = childrenOf(patternOf(function));
  std::erase_if(parameters, [](CXCursor child) {
    return child.kind < CXCursor_TemplateTypeParameter ||
           child.kind > CXCursor_TemplateTemplateParameter;
  });
  for (int k = 0; k < clang_Cursor_getNumTemplateArguments(plain); ++k) {
    if (k >= count(parameters)) return false;
    const std::string name = nameOf(parameters[k]);
    const CXTemplateArgumentKind kind = clang_Cursor_getTemplateArgumentKind(plain, k);
    const CXType type = clang_Cursor_getTemplateArgumentType(plain, k);
    // The body cannot depend on a parameter without a name, such as that of an `enable_if`.
    if (name.empty()) continue;
    if (kind == CXTemplateArgumentKind_Integral &&
        clang_getCanonicalType(clang_getCursorType(parameters[k])).kind != CXType_Auto)
      conditions.push_back("(long long)" + name + " == " +
                           std::to_string(clang_Cursor_getTemplateArgumentValue(plain, k)));
    else if (kind == CXTemplateArgumentKind_Type && isNameable(unit, type, function) &&
             name.find(':') == std::string::npos)
      conditions.push_back("__is_same(" + name + ", " + nameOfType(type) + ")");
    else
      return false;
  }
  return true;
}

} // namespace

bool isNameable(const Unit& unit, CXType type, CXCursor function) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Pointer || isReference(type))
    return isNameable(unit, clang_getPointeeType(type), function);
  if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray)
    return isNameable(unit, clang_getArrayElementType(type), function);
  // An argument that is a value has no type here.
  if (type.kind != CXType_Record && type.kind != CXType_Enum)
    return type.kind == CXType_Invalid ||
           (type.kind >= CXType_FirstBuiltin && type.kind <= CXType_LongDouble);
  const CXCursor record = clang_getTypeDeclaration(type);
  for (int k = 0; k < clang_Type_getNumTemplateArguments(type); ++k)
    if (!isNameable(unit, clang_Type_getTemplateArgumentAsType(type, k), function)) return false;
  const CXCursor scope = clang_getCursorSemanticParent(record);
  return nameOfType(type).find('(') == std::string::npos && !isLocal(record) &&
         isAccessible(record, function) &&
         (!isClass(scope) || isNameable(unit, clang_getCursorType(scope), function)) &&
         unit.firstOffsetOf(patternOf(record)) < unit.offsetOf(clang_getCursorLocation(function));
}

bool isInstance(CXCursor function) {
  return clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function)) == 0;
}

// Only the indexer shows the instances that no expression names, such as the members of
// `template class Solver<double>;`.
std::vector<CXCursor> instancesIn(const Unit& unit) {
  std::vector<CXCursor> instances = unit.indexedScopes();
  std::erase_if(instances, [](CXCursor x) {
    return !isFunction(x) || !isInstance(x) || isLocal(x) || clang_isCursorDefinition(x) == 0;
  });
  return instances;
}

std::optional<std::vector<std::string>> conditionsOfInstance(const Unit& unit, CXCursor function) {
  std::vector<std::string> conditions;
  // An explicit specialisation has a text of its own.
  if (!isInstance(function) || spanOf(unit, patternOf(function)).end != spanOf(unit, function).end)
    return conditions;
  // Within a class template, its bare name means the current instance. A friend may stand there
  // too.
  const CXCursor scope = function.kind == CXCursor_FunctionDecl
                             ? clang_getCursorLexicalParent(function)
                             : clang_getCursorSemanticParent(function);
  if (isInInstance(scope)) {
    const CXType record = clang_getCursorType(scope);
    if (!isNameable(unit, record, function)) return std::nullopt;
    conditions.push_back("__is_same(" + nameOf(scope) + ", ::" + nameOfType(record) + ")");
  }
  if (!addArguments(unit, function, conditions) || conditions.empty()) return std::nullopt;
  return conditions;
}

} // namespace polyloom::c
