#include "clang/cxx_names.hpp"

namespace polyloom::c {
namespace {

bool isInside(CXCursor inner, CXCursor outer) {
  for (; clang_isDeclaration(inner.kind) != 0; inner = clang_getCursorSemanticParent(inner))
    if (clang_equalCursors(clang_getCanonicalCursor(inner), clang_getCanonicalCursor(outer)) != 0)
      return true;
  return false;
}

/// `::` and the scopes around `declaration`, each followed by `::`.
std::string qualifierOf(CXCursor declaration) {
  const CXCursor scope = clang_getCursorSemanticParent(declaration);
  if (clang_isDeclaration(scope.kind) == 0) return "::";
  if (isClass(scope))
    return "::" + typeName(take(clang_getTypeSpelling(clang_getCursorType(scope)))) + "::";
  const bool isNamed = scope.kind == CXCursor_Namespace && !nameOf(scope).empty();
  return qualifierOf(scope) + (isNamed ? nameOf(scope) + "::" : "");
}

} // namespace

bool isFunction(CXCursor declaration) {
  static constexpr CXCursorKind kinds[] = {CXCursor_FunctionDecl, CXCursor_CXXMethod,
                                           CXCursor_Constructor, CXCursor_Destructor,
                                           CXCursor_ConversionFunction};
  return contains(kinds, declaration.kind);
}

bool isClass(CXCursor declaration) {
  return declaration.kind >= CXCursor_StructDecl && declaration.kind <= CXCursor_ClassDecl;
}

bool isTemplate(CXCursor declaration) {
  return (declaration.kind >= CXCursor_FunctionTemplate &&
          declaration.kind <= CXCursor_ClassTemplatePartialSpecialization) ||
         (clang_isDeclaration(declaration.kind) != 0 &&
          isTemplate(clang_getCursorSemanticParent(declaration)));
}

bool isReference(CXType type) {
  const CXTypeKind kind = clang_getCanonicalType(type).kind;
  return kind == CXType_LValueReference || kind == CXType_RValueReference;
}

/// Whether it is made of plain data and the library's `containers`, with no code of the user's to
/// copy, move or destroy it.
static bool isMadeOf(CXType type, std::string_view containers) {
  type = clang_getCanonicalType(type);
  if (clang_isPODType(type) != 0 || isComplex(type)) return true;
  if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray)
    return isMadeOf(clang_getArrayElementType(type), containers);
  const CXCursor record = clang_getCursorDefinition(clang_getTypeDeclaration(type));
  const auto isPlainField = [containers](CXCursor field) {
    return isMadeOf(clang_getCursorType(field), containers);
  };
  if (libraryName(record) == "pair") return std::ranges::all_of(fieldsOf(type), isPlainField);
  if (type.kind == CXType_Record && isFromSystem(record) && !containers.empty())
    return isListed(containers, libraryName(record)) &&
           isMadeOf(clang_Type_getTemplateArgumentAsType(type, 0), containers);
  if (type.kind != CXType_Record || !isClass(record) || isFromSystem(record)) return false;
  // libclang shows the members of a template, but not those of its instances.
  std::vector<CXCursor> members = childrenOf(record);
  if (std::ranges::count(members, CXCursor_FieldDecl, &CXCursor::kind) == 0)
    members = childrenOf(clang_getCursorDefinition(clang_getSpecializedCursorTemplate(record)));
  const auto isSpecial = [&record](CXCursor member) {
    const bool copies = clang_CXXConstructor_isCopyConstructor(member) != 0 ||
                        clang_CXXConstructor_isMoveConstructor(member) != 0 ||
                        member.kind == CXCursor_Destructor || nameOf(member) == "operator=";
    return member.kind == CXCursor_CXXBaseSpecifier || clang_CXXMethod_isVirtual(member) != 0 ||
           (member.kind == CXCursor_FunctionTemplate &&
            nameOf(member).starts_with(nameOf(record))) ||
           (copies && clang_CXXMethod_isDefaulted(member) == 0);
  };
  return std::ranges::count(members, CXCursor_FieldDecl, &CXCursor::kind) > 0 &&
         std::ranges::none_of(members, isSpecial) &&
         std::ranges::all_of(fieldsOf(type), isPlainField);
}

bool isPlainData(CXType type) {
  return isMadeOf(type, "");
}

bool isMovedWhole(CXType type) {
  return isMadeOf(type, " vector valarray span unique_ptr ");
}

bool hasObject(CXCursor function) {
  return isFunction(function) && function.kind != CXCursor_FunctionDecl &&
         clang_CXXMethod_isStatic(function) == 0;
}

// libclang tells this only in print.
bool isConstexpr(CXCursor function) {
  const std::unique_ptr<void, decltype(&clang_PrintingPolicy_dispose)> policy(
      clang_getCursorPrintingPolicy(function), clang_PrintingPolicy_dispose);
  clang_PrintingPolicy_setProperty(policy.get(), CXPrintingPolicy_TerseOutput, 1);
  const std::string head = " " + take(clang_getCursorPrettyPrinted(function, policy.get()));
  return head.find(" constexpr ") != std::string::npos ||
         head.find(" consteval ") != std::string::npos;
}

bool isLocal(CXCursor declaration) {
  const CXCursor scope = clang_getCursorSemanticParent(declaration);
  return isFunction(scope) || (clang_isDeclaration(scope.kind) != 0 && isLocal(scope));
}

std::string qualifiedName(CXCursor declaration) {
  std::string name = nameOf(declaration);
  const CXCursor scope = clang_getCursorSemanticParent(declaration);
  if (scope.kind == CXCursor_EnumDecl && clang_EnumDecl_isScoped(scope) != 0)
    name = nameOf(scope) + "::" + name;
  if (!isLocal(declaration)) name.insert(0, qualifierOf(declaration));
  // The commas between the arguments of a template must not separate those of a macro.
  return name.find(',') != std::string::npos ? "(" + name + ")" : name;
}

std::string typeName(std::string spelling) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (std::size_t at = spelling.find(unnamed); at != std::string::npos;
       at = spelling.find(unnamed))
    spelling.erase(at, unnamed.size());
  return spelling;
}

std::string nameOfType(CXType type) {
  return typeName(take(clang_getTypeSpelling(clang_getCanonicalType(type))));
}

bool isAccessible(CXCursor declaration, CXCursor function) {
  const CXCursor scope = clang_getCursorSemanticParent(declaration);
  if (clang_isDeclaration(scope.kind) == 0) return true;
  if (isFunction(scope)) return isInside(function, scope);
  if (isClass(scope) && clang_getCXXAccessSpecifier(declaration) > CX_CXXPublic &&
      !isInside(function, scope))
    return false;
  // These are named through an object, and not through their class.
  return declaration.kind == CXCursor_FieldDecl || hasObject(declaration) ||
         isAccessible(scope, function);
}

std::string libraryName(CXCursor declaration, const std::string& space) {
  if (clang_isDeclaration(declaration.kind) == 0 || !isFromSystem(declaration)) return "";
  CXCursor scope = clang_getCursorSemanticParent(declaration);
  while (clang_Cursor_isInlineNamespace(scope) != 0) scope = clang_getCursorSemanticParent(scope);
  const bool isThere = scope.kind == CXCursor_Namespace && qualifiedName(scope) == "::" + space;
  return isThere ? nameOf(declaration) : "";
}

bool isComplex(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind != CXType_Record || libraryName(clang_getTypeDeclaration(type)) != "complex")
    return false;
  const CXTypeKind part = clang_Type_getTemplateArgumentAsType(type, 0).kind;
  return part >= CXType_Float && part <= CXType_LongDouble;
}

bool isIterator(CXType type) {
  type = clang_getCanonicalType(type);
  return type.kind == CXType_Record &&
         libraryName(clang_getTypeDeclaration(type), "__gnu_cxx") == "__normal_iterator" &&
         clang_Type_getTemplateArgumentAsType(type, 0).kind == CXType_Pointer;
}

} // namespace polyloom::c
