#include "clang/project.hpp"

#include "support/text.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_names.hpp"
#include "clang/parse.hpp"
#include "clang/portable.hpp"

#include <climits>

namespace polyloom::c {
namespace {

bool hasExternalLinkage(CXCursor declaration) {
  return clang_getCursorLinkage(declaration) == CXLinkage_External;
}

std::string symbolOf(CXCursor declaration) {
  return take(clang_Cursor_getMangling(declaration));
}

/// The same for the declarations of one thing, in whichever file they stand. A variable's is the
/// linker's name, since that of a local `extern` declaration would otherwise differ.
std::string identityOf(CXCursor declaration) {
  return declaration.kind == CXCursor_VarDecl && hasExternalLinkage(declaration)
             ? "variable " + symbolOf(declaration)
             : take(clang_getCursorUSR(declaration));
}

/// Whether two files can mean the same by these types. An extent may be known to only one.
bool areCompatible(const DataType& a, const DataType& b) {
  if (a.isVolatile != b.isVolatile) return false;
  if (a.isPointer() && b.isPointer()) return areCompatible(a.target(), b.target());
  if (!a.isArray() || !b.isArray()) return a.isSameAs(b);
  return (a.shape->extent == b.shape->extent || a.shape->extent == 0 || b.shape->extent == 0) &&
         areCompatible(a.target(), b.target());
}

/// Whether the calls that see `declaration` pass what `definition` takes, and take what it returns.
bool haveSameSignature(Types& types, CXCursor declaration, CXCursor definition) {
  const CXType given = clang_getCanonicalType(clang_getCursorType(declaration));
  const CXType taken = clang_getCanonicalType(clang_getCursorType(definition));
  const auto agree = [&types](CXType a, CXType b) {
    return areCompatible(types.of(a), types.of(b));
  };
  const int length = clang_Cursor_getNumArguments(definition);
  if (clang_getNumArgTypes(given) != length ||
      !agree(clang_getResultType(given), clang_getResultType(taken)))
    return false;
  return std::ranges::all_of(consecutive(0, length), [&](int k) {
    return agree(clang_getArgType(given, k), clang_getArgType(taken, k));
  });
}

} // namespace

Project::Project(const Readings& readings)
    : types(readings.main.dialect.isCxx), main(parse(readings.main), readings.main.dialect, *this),
      readings_(readings) {
  for (const OtherFile& file : readings.others) others_.push_back({&file});
}

bool Project::isForeign(CXCursor cursor) const {
  return otherOf(cursor) != nullptr;
}

const Project::Other* Project::otherOf(CXCursor cursor) const {
  const auto found = std::ranges::find_if(others_, [&cursor](const Other& other) {
    return other.source && other.source->unit.has(cursor);
  });
  return found != others_.end() ? &*found : nullptr;
}

Source& Project::sourceOf(CXCursor cursor) {
  const Other* other = otherOf(cursor);
  return other != nullptr ? *other->source : main;
}

bool Project::isCompiledAlike(const Procedure& procedure) const {
  const Other* other = otherOf(cursorOf(procedure.origin));
  return other == nullptr || other->isAlike;
}

void Project::read(Other& other) {
  if (std::exchange(other.isRead, true)) return;
  const InFolder inFolder(other.file->folder);
  const Reading reading = readings_.of(*other.file);
  if (!obeysSameRules(readings_.main, reading)) return;
  auto source = std::make_unique<Source>(parse(reading), reading.dialect, *this);
  if (source->dialect.aliasesAnyType && !main.dialect.aliasesAnyType) return;
  other.source = std::move(source);
  other.isAlike = polyloom::isCompiledAlike(readings_.main, reading);
  other.mayBeInterposed = mayBeInterposed(reading);
  for (const Source::Definition& definition : other.source->definitions())
    if (isFunction(definition.cursor) && !isTemplate(definition.cursor) &&
        hasExternalLinkage(definition.cursor))
      other.functions.emplace(symbolOf(definition.cursor), definition.cursor);
}

const Procedure* Project::definitionOf(const Procedure& callee) {
  if (const auto known = definitions_.find(&callee); known != definitions_.end())
    return known->second;
  const CXCursor declaration = cursorOf(callee.origin);
  const Procedure* procedure = clang_Cursor_isNull(clang_getCursorDefinition(declaration)) != 0
                                   ? externalDefinitionOf(declaration)
                                   : c::definitionOf(sourceOf(declaration), callee);
  // The trees of another file serve only as callees, so they may change.
  if (procedure != nullptr && isForeign(cursorOf(procedure->origin)) &&
      portable_.insert(procedure).second)
    makePortable(*this, const_cast<Procedure&>(*procedure)); // NOLINT(*-const-cast)
  return definitions_[&callee] = procedure;
}

/// For a function that the file of `declaration` does not define.
const Procedure* Project::externalDefinitionOf(CXCursor declaration) {
  if (others_.empty() || !isFunction(declaration) || isFromSystem(declaration) ||
      !hasExternalLinkage(declaration) || isTemplate(declaration) ||
      sourceOf(declaration).annotations.mayBeRelinked(declaration))
    return nullptr;
  const std::string symbol = symbolOf(declaration);
  std::vector<std::pair<CXCursor, bool>> found;
  if (const auto own = declarations().find(identityOf(declaration)); own != declarations().end())
    if (const CXCursor definition = clang_getCursorDefinition(own->second.cursor);
        clang_Cursor_isNull(definition) == 0 && hasExternalLinkage(definition))
      found.emplace_back(definition, mayBeInterposed(readings_.main));
  for (Other& other : others_) {
    const OtherFile& file = *other.file;
    if (file.symbols ? !file.symbols->contains(symbol)
                     : file.file.contents.find(nameOf(declaration)) == std::string::npos)
      continue;
    read(other);
    if (const auto function = other.functions.find(symbol); function != other.functions.end())
      found.emplace_back(function->second, other.mayBeInterposed);
  }
  if (count(found) != 1) return nullptr;
  const auto& [definition, mayBeReplaced] = found[0];
  // An `inline` definition in C need not be the one that other files call.
  if ((mayBeReplaced && isExported(definition)) ||
      clang_Cursor_isFunctionInlined(definition) != 0 ||
      !haveSameSignature(types, declaration, definition))
    return nullptr;
  Source& source = sourceOf(definition);
  return c::definitionOf(source, calleeOf(source, definition));
}

Variable& Project::unified(Variable& variable) {
  const CXCursor declaration = cursorOf(variable.origin);
  if (variable.isAutomatic || !hasExternalLinkage(declaration)) return variable;
  const auto [entry, isNew] = variables_.try_emplace(identityOf(declaration), &variable);
  if (const auto own = declarations().find(entry->first); isNew && own != declarations().end())
    entry->second = &main.variable(own->second.cursor);
  Variable& first = *entry->second;
  if (!areCompatible(first.type, variable.type) || first.type.isConst != variable.type.isConst ||
      first.isThreadLocal != variable.isThreadLocal || first.mayBeAlias != variable.mayBeAlias)
    throw Refusal{0, "two files declare " + shown(variable.name) + " in different ways"};
  return first;
}

const std::map<std::string, Project::Declared>& Project::declarations() {
  if (!declarations_) {
    declarations_.emplace();
    int offset = 0;
    addDeclarations(main.unit.root(), offset);
  }
  return *declarations_;
}

/// What a header declares holds from `offset` on, the last place in the file before it.
void Project::addDeclarations(CXCursor scope, int& offset) {
  const auto add = [this](const std::string& key, Declared declared) {
    Declared& first = declarations_->try_emplace(key, declared).first->second;
    if (declared.offset < first.offset) first = declared;
  };
  for (const CXCursor& cursor : childrenOf(scope)) {
    if (clang_isDeclaration(cursor.kind) == 0) continue;
    offset = std::max(offset, main.unit.offsetOf(clang_getCursorLocation(cursor)));
    const bool isOwn = !isFromSystem(cursor);
    if (!isClass(cursor) && cursor.kind != CXCursor_EnumDecl && cursor.kind != CXCursor_FieldDecl)
      add(nameOf(cursor), {cursor, offset});
    if (cursor.kind == CXCursor_VarDecl || (isOwn && isFunction(cursor)) ||
        (isOwn && isClass(cursor) && clang_isCursorDefinition(cursor) != 0))
      add(identityOf(cursor), {cursor, offset});
    if (cursor.kind == CXCursor_LinkageSpec || cursor.kind == CXCursor_EnumDecl ||
        (isOwn && (cursor.kind == CXCursor_Namespace || isClass(cursor))))
      addDeclarations(cursor, offset);
    if (!isOwn || !isFunction(cursor)) continue;
    // An `extern` declaration in a function names a global too, but not for all that follows.
    forEachCursor(cursor, [&add](CXCursor inner) {
      if (inner.kind == CXCursor_VarDecl && hasExternalLinkage(inner))
        add(identityOf(inner), {inner, INT_MAX});
    });
  }
}

bool Project::isDeclaredBefore(CXCursor declaration, int offset) {
  return (!isForeign(declaration) || hasExternalLinkage(declaration)) &&
         isDeclaredBefore(identityOf(declaration), offset);
}

bool Project::isDeclaredBefore(const std::string& name, int offset) {
  const auto found = declarations().find(name);
  return found != declarations().end() && found->second.offset < offset;
}

bool Project::definesBefore(CXType record, int offset) {
  const auto own = declarations().find(identityOf(clang_getTypeDeclaration(record)));
  if (own == declarations().end() || own->second.offset >= offset) return false;
  // An unnamed structure is spelt with its place in the text.
  const Shape* shape = types.of(record).shape;
  return shape == types.of(clang_getCursorType(own->second.cursor)).shape &&
         shape->spelling.find('(') == std::string::npos;
}

std::set<std::string> Project::missingCallees(const Procedure& function) {
  std::set<std::string> missing;
  std::set<const Procedure*> visited;
  const std::function<void(const Tree&, bool)> visit = [&](const Tree& node, bool isInLoop) {
    for (const Tree& operand : node.operands) visit(operand, isInLoop || node.isLoop());
    if (!isInLoop || node.callee == nullptr || !visited.insert(node.callee).second) return;
    const CXCursor declaration = cursorOf(node.callee->origin);
    if (clang_Cursor_isNull(clang_getCursorDefinition(declaration)) == 0) {
      if (const Procedure* definition = definitionOf(*node.callee)) visit(definition->body, true);
    } else if (!isFromSystem(declaration) && hasExternalLinkage(declaration)) {
      // No file is parsed just for this list.
      const auto asked = definitions_.find(node.callee);
      if (asked == definitions_.end() ? others_.empty() : asked->second == nullptr)
        missing.insert(symbolOf(declaration));
    }
  };
  visit(function.body, false);
  return missing;
}

std::vector<std::string> Project::otherPaths() const {
  std::vector<std::string> paths;
  for (const Other& other : others_) {
    addOnce(paths, other.file->pathOf(other.file->file.name));
    if (!other.source) continue;
    for (const std::string& header : other.source->unit.includedFiles(false))
      addOnce(paths, other.file->pathOf(header));
  }
  return paths;
}

} // namespace polyloom::c
