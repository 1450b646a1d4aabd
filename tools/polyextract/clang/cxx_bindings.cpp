#include "clang/cxx_bindings.hpp"

#include "clang/cxx_library.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_values.hpp"

namespace polyloom::c {
namespace {

/// None if they are not known. A class of the user's may give its parts by functions of its own,
/// which libclang does not show.
std::vector<Tree> partsOf(Source& source, CXType type, const Tree& whole) {
  std::vector<Tree> parts;
  const CXCursor record = clang_getTypeDeclaration(type);
  if (!isRepeatable(whole) || callsUsers(whole) || !isPlainData(type) ||
      !source.types.whole(type).isSameAs(whole.type) || !(whole.isPlace() || whole.is(Kind::List)))
    return parts;
  if (const std::optional<Elements> elements = elementsOf(source, type, whole)) {
    for (int k = 0; k < elements->first.type.shape->extent; ++k)
      parts.push_back(elementTree(elements->first, build.number(k)));
  } else if (whole.type.isRecord() &&
             (libraryName(record) == "pair" ||
              (!isFromSystem(record) && !source.annotations.hasOwnTuples))) {
    for (const Variable* member : whole.type.shape->members) {
      if (member->obstacle || member->isBound) return {};
      parts.push_back(memberOf(whole, member));
    }
  }
  return parts;
}

} // namespace

// libclang has no kind for either. It spells the first as `[x, y]` or not at all.
bool isDecomposition(CXCursor declaration) {
  return declaration.kind == CXCursor_UnexposedDecl &&
         std::ranges::any_of(childrenOf(declaration), isBinding);
}

bool isBinding(CXCursor declaration) {
  return declaration.kind == CXCursor_UnexposedDecl && isLocal(declaration) &&
         !nameOf(declaration).empty() && !nameOf(declaration).starts_with('[') &&
         clang_getCursorType(declaration).kind != CXType_Invalid;
}

Tree bindingsOf(FunctionReader& reader, CXCursor decomposition, const Tree& whole) {
  Source& source = reader.source;
  std::vector<CXCursor> names = childrenOf(decomposition);
  std::erase_if(names, std::not_fn(isBinding));
  const CXType declared = clang_getCanonicalType(clang_getCursorType(decomposition));
  const bool refers = isReference(declared) && whole.isPlace() && !isTemporary(whole);
  const std::vector<Tree> parts =
      partsOf(source, isReference(declared) ? clang_getPointeeType(declared) : declared, whole);
  const bool areKnown =
      parts.size() == names.size() && clang_Cursor_hasVarDeclGlobalStorage(decomposition) != 1 &&
      (refers || std::ranges::all_of(parts, [](const Tree& x) { return x.type.isNumber(); }));
  Tree all{.kind = Kind::Declarations};
  for (int k = 0; k < count(names); ++k) {
    // Any other is a reference, as `Source::variable` makes it.
    if (areKnown && !refers)
      source.invented(names[k], {.name = nameOf(names[k]),
                                 .type = source.types.of(clang_getCursorType(names[k]))});
    reader.declared.push_back(&source.variable(names[k]));
    Tree value = !areKnown ? opaqueTree(source, "a structured binding of this kind of object",
                                        Reason::Other, {whole})
                 : refers  ? boundTo(source, parts[k])
                           : parts[k];
    all.operands.push_back(
        declarationTree(reader.declared.back(), std::move(value),
                        source.unit.offsetOf(clang_getCursorLocation(names[k]))));
  }
  return all;
}

} // namespace polyloom::c
