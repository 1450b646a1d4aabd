#include "clang/source.hpp"

#include "support/text.hpp"
#include "clang/cxx_bindings.hpp"
#include "clang/cxx_names.hpp"
#include "clang/lower.hpp"
#include "clang/pragmas.hpp"
#include "clang/project.hpp"

namespace polyloom::c {
namespace {

void addDeclaredNames(CXCursor declaration, std::set<std::string>& names) {
  names.insert(nameOf(declaration));
  for (const CXCursor& child : childrenOf(declaration))
    if (clang_isDeclaration(child.kind) != 0 && !isFunction(declaration))
      addDeclaredNames(child, names);
}

/// A namespace, or the braces of `extern "C"`.
bool isScope(CXCursor cursor) {
  return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec;
}

Dialect withAnnotations(Dialect dialect, const Annotations& annotations) {
  dialect.aliasesAnyType = dialect.aliasesAnyType || annotations.hasAliasingType;
  return dialect;
}

} // namespace

Span spanOf(const Unit& unit, CXCursor cursor) {
  const CXSourceRange extent = clang_getCursorExtent(cursor);
  return {unit.offsetOf(clang_getRangeStart(extent)), unit.offsetOf(clang_getRangeEnd(extent))};
}

Source::Source(Unit parsed, const Dialect& dialect, Project& project)
    : unit(std::move(parsed)), text(unit, unit.files[0], unit.skippedRanges(unit.files[0])),
      annotations(unit, dialect.isKnown), dialect(withAnnotations(dialect, annotations)),
      macros(unit, text, dialect.isKnown ? std::set<std::string>() : annotations.defined),
      project(project), types(project.types) {
  if (!unit.errors.empty()) findSpoiltNames(unit.root());
  findDefinitions(unit.root());
}

void Source::findDefinitions(CXCursor scope) {
  for (const CXCursor& cursor : childrenOf(scope)) {
    if (clang_isDeclaration(cursor.kind) == 0) continue;
    const Span span = spanOf(unit, cursor);
    if (span.begin < 0 || span.end < 0) continue;
    if (isScope(cursor) || isClass(cursor) || cursor.kind == CXCursor_FriendDecl)
      findDefinitions(cursor);
    else if ((isFunction(cursor) || isTemplate(cursor)) && clang_isCursorDefinition(cursor) != 0)
      definitions_.push_back({span, cursor});
  }
}

bool Source::hasLoopKeyword(Span span) const {
  const auto isLoop = [](const std::string& word) { return word == "for" || word == "while"; };
  return std::ranges::any_of(text.codeIn(span), isLoop, &Token::text) ||
         std::ranges::any_of(macros.usedIn(span), [&](const Macro* macro) {
           return std::ranges::any_of(macro->body, isLoop, &Token::text);
         });
}

const Procedure* Source::function(CXCursor declaration) {
  const CXCursor definition = clang_getCursorDefinition(declaration);
  if (!isFunction(definition)) return nullptr;
  if (const auto known = functions_.find(definition); known != functions_.end())
    return &known->second;
  Span span = spanOf(unit, definition);
  if (span.begin < 0 || span.end < 0) {
    if (!dialect.isCxx || isFromSystem(definition)) return nullptr;
    span = {};
  }
  const std::optional<Refusal> error = errorIn(definition);
  // A function that calls itself finds this while it is lowered.
  Procedure& function = functions_[definition] = {
      .name = nameOf(definition), .span = span, .obstacle = error.value_or(Refusal())};
  if (!error) function = lowerFunction(*this, definition, span);
  function.origin = &functions_.find(definition)->first;
  attachDirectives(*this, function.body);
  link(function.body);
  return &function;
}

Variable& Source::variable(CXCursor declaration) {
  Variable& variable = project.sourceOf(declaration).declaredVariable(declaration);
  return project.isForeign(declaration) ? project.unified(variable) : variable;
}

Variable& Source::declaredVariable(CXCursor declaration) {
  declaration = clang_getCanonicalCursor(declaration);
  const auto [entry, isNew] = variables_.try_emplace(declaration);
  Variable& variable = entry->second;
  if (!isNew) return variable;
  const CXType type = clang_getCursorType(declaration);
  variable.name = nameOf(declaration);
  variable.origin = &entry->first;
  variable.type = types.of(type);
  variable.isParameter = declaration.kind == CXCursor_ParmDecl;
  // libclang gives a parameter the type of its declaration, even if that is an array.
  if (variable.isParameter && variable.type.isArray())
    variable.type = types.pointerTo(variable.type.target());
  if (variable.type.isConst && variable.type.isInteger() && !isBinding(declaration))
    variable.value = integerValue(declaration);
  variable.isBound = isReference(type) || isBinding(declaration);
  if (variable.isBound && !isReference(type)) variable.type = types.pointerTo(variable.type);
  if (dialect.isCxx && !isLocal(declaration)) variable.spelling = qualifiedName(declaration);
  if (variable.isBound) variable.spelling = "(&" + variable.text() + ")";
  if (isIterator(type)) variable.spelling = variable.text() + ".base()";
  variable.isRestrict = variable.isParameter && clang_isRestrictQualifiedType(type) != 0;
  variable.isAutomatic = clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1;
  variable.isAliased = variable.isShared = variable.outlives = !variable.isAutomatic;
  // A constructor may pass on the address of its object, and a destructor may do anything.
  if (dialect.isCxx && variable.type.scalar().isRecord() && !isPlainData(type)) {
    variable.isAliased = true;
    variable.obstacle = {0, shown(variable.name) + " has a constructor or a destructor"};
  }
  if (variable.isAutomatic) return variable;
  variable.isThreadLocal =
      clang_getCursorTLSKind(declaration) != CXTLS_None ||
      (dialect.hasOpenMp != false && annotations.threadLocal.contains(variable.name));
  variable.mayBeAlias = annotations.mayBeRelinked(declaration);
  return variable;
}

Variable& Source::invented(CXCursor key, Variable model) {
  model.isAutomatic = true;
  const auto entry = variables_.try_emplace(clang_getCanonicalCursor(key), std::move(model)).first;
  entry->second.origin = &entry->first;
  return entry->second;
}

Variable& Source::objectOf(CXCursor function) {
  const DataType object = types.of(clang_getCursorType(clang_getCursorSemanticParent(function)));
  return invented(
      function,
      {.name = "this", .type = types.pointerTo(object), .isParameter = true, .isBound = true});
}

void Source::findSpoiltNames(CXCursor scope) {
  for (const CXCursor& cursor : childrenOf(scope)) {
    if (isScope(cursor)) findSpoiltNames(cursor);
    if (clang_isDeclaration(cursor.kind) == 0 || isScope(cursor)) continue;
    const auto isInside = [&](const Unit::Complaint& error) {
      return Unit::encloses(cursor, error.place);
    };
    if (clang_isInvalidDeclaration(cursor) != 0 ||
        (!isFunction(cursor) && std::ranges::any_of(unit.errors, isInside)))
      addDeclaredNames(cursor, spoilt_);
  }
}

/// The tree of a function may lack parts if its body has an error, or uses a declaration with one.
std::optional<Refusal> Source::errorIn(CXCursor definition) const {
  if (unit.errors.empty()) return std::nullopt;
  const std::vector<CXCursor> parts = childrenOf(definition);
  const auto body = std::ranges::find(parts, CXCursor_CompoundStmt, &CXCursor::kind);
  if (body == parts.end() || std::ranges::any_of(parts, clang_isInvalidDeclaration))
    return Refusal{spanOf(unit, definition).begin, "libclang cannot read the head of this function",
                   Reason::Libclang};
  for (const Unit::Complaint& error : unit.errors)
    if (Unit::encloses(*body, error.place))
      return Refusal{unit.offsetOf(error.place), "libclang cannot read this: " + error.text,
                     Reason::Libclang};
  const Span span = spanOf(unit, *body);
  std::vector<Token> tokens(text.codeIn(span).begin(), text.codeIn(span).end());
  for (const Macro* macro : macros.usedIn(span)) append(tokens, macro->body);
  for (const Token& token : tokens)
    if (spoilt_.contains(token.text))
      return Refusal{span.begin, "libclang cannot read the declaration of " + shown(token.text),
                     Reason::Libclang};
  return std::nullopt;
}

} // namespace polyloom::c
