#include "c/source.hpp"

#include "c/reader.hpp"

namespace polyloom::c {
namespace {

Span spanOf(const Unit& unit, CXCursor cursor) {
  const CXSourceRange extent = clang_getCursorExtent(cursor);
  return {unit.offsetOf(clang_getRangeStart(extent)), unit.offsetOf(clang_getRangeEnd(extent))};
}

} // namespace

Source::Source(const std::string& path, const std::string& contents,
               const std::vector<std::string>& flags)
    : unit(path, contents, flags), text(unit, path, contents), macros(unit, text) {
  for (const CXCursor& cursor : childrenOf(unit.root())) {
    if (cursor.kind != CXCursor_FunctionDecl || clang_isCursorDefinition(cursor) == 0) continue;
    const Span span = spanOf(unit, cursor);
    if (span.begin >= 0 && span.end >= 0) definitions_.push_back({span, cursor});
  }
}

const Function* Source::function(CXCursor declaration) {
  const CXCursor definition = clang_getCursorDefinition(declaration);
  if (definition.kind != CXCursor_FunctionDecl) return nullptr;
  if (const auto known = functions_.find(definition); known != functions_.end())
    return &known->second;
  const Span span = spanOf(unit, definition);
  if (span.begin < 0 || span.end < 0) return nullptr;
  Function& function = functions_[definition] = readFunction(*this, definition, span);
  linkTree(function.body, nullptr);
  return &function;
}

Variable& Source::variable(CXCursor declaration) {
  declaration = clang_getCanonicalCursor(declaration);
  const auto [entry, isNew] = variables_.try_emplace(declaration);
  Variable& variable = entry->second;
  if (!isNew) return variable;
  const CXType type = clang_getCursorType(declaration);
  variable.name = nameOf(declaration);
  variable.declaration = declaration;
  variable.offset = unit.offsetOf(clang_getCursorLocation(declaration));
  variable.isParameter = declaration.kind == CXCursor_ParmDecl;
  variable.isAutomatic = clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1;
  variable.isPointer = isPointerOrArray(type) && (variable.isParameter || !isArray(type));
  variable.isThreadLocal =
      clang_getCursorTLSKind(declaration) != CXTLS_None || isThreadPrivate(variable);
  return variable;
}

bool Source::isThreadPrivate(const Variable& variable) const {
  if (variable.isAutomatic) return false;
  if (variable.offset < 0 && unit.fileMentions(variable.declaration, "threadprivate")) return true;
  if (!text.mentions("threadprivate")) return false;
  return std::ranges::any_of(text.directivesIn(text.whole()), [&](const Directive& directive) {
    return directive.word(1) == "threadprivate" &&
           std::ranges::count(directive.words, variable.name, &Token::text) > 0;
  });
}

} // namespace polyloom::c
