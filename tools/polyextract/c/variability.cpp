#include "c/variability.hpp"

#include "support/ranges.hpp"

#include <climits>

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

/// With the specifiers, which a declarator after a comma does not hold.
Span declarationSpan(const Source& source, CXCursor declaration, int offset) {
  Span span{offset, source.unit.offsetOf(clang_getRangeEnd(clang_getCursorExtent(declaration)))};
  span.end = std::max(span.end, offset + 1);
  if (const CXCursor value = clang_Cursor_getVarDeclInitializer(declaration);
      clang_Cursor_isNull(value) == 0)
    span.end = std::max(offset + 1,
                        source.unit.offsetOf(clang_getRangeStart(clang_getCursorExtent(value))));
  if (declaration.kind == CXCursor_FunctionDecl) span.end = offset + 1;
  if (declaration.kind == CXCursor_ParmDecl) {
    const CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(declaration));
    return {std::clamp(source.unit.offsetOf(start), 0, offset), span.end};
  }
  int depth = 0;
  for (const Token* token = source.text.tokenBefore(offset); token != nullptr;
       token = source.text.tokenBefore(token->begin)) {
    depth += static_cast<int>(token->text == "}") - static_cast<int>(token->text == "{");
    const bool isAfterValue = token->text == "}" && declaration.kind == CXCursor_VarDecl;
    if (token->text == ";" || depth < 0 || (token->text == "}" && !isAfterValue)) break;
    span.begin = token->begin;
  }
  return span;
}

/// Text of the same type as the place `node`, which is valid at the start of the region.
std::optional<std::string> sampleOf(const Excerpt& excerpt, const Node& node) {
  const Node* root = &node;
  while (!root->is(Kind::Variable) && !root->operands.empty()) root = &(*root)[0];
  return root->is(Kind::Variable) && excerpt.sees(root->variable) ? textOfSameType(node)
                                                                  : std::nullopt;
}

class Checks {
public:
  explicit Checks(const Excerpt& excerpt)
      : excerpt_(excerpt), source_(excerpt.source), callees_(excerpt.inlined) {}

  std::vector<BuildCheck> run() {
    for (const Node& statement : excerpt_.statements)
      forEachNode(statement, [this](const Node& node) { visit(node); });
    checkText(excerpt_.span);
    for (const Function* function : callees_) {
      checkText(function->span);
      if (!source_.dialect.isKnown && isExported(function->definition))
        add(BuildCheck::Kind::Preprocessor, "!defined(__PIC__) || defined(__PIE__)");
      // Another build may take its definition from another branch.
      for (const std::string& condition : source_.text.conditionsAround(function->span.begin))
        if (!source_.text.implies(excerpt_.span.begin, function->span.begin))
          add(BuildCheck::Kind::Preprocessor, condition);
    }
    return std::move(checks_);
  }

private:
  void add(BuildCheck::Kind kind, const std::string& text, const std::string& expected = "") {
    if (std::ranges::count(checks_, text, &BuildCheck::text) == 0)
      checks_.push_back({kind, text, expected});
  }

  void checkType(const std::string& sample, CXType type, const std::string& more = "1") {
    if (const std::optional<Type> known = arithmeticType(type))
      add(BuildCheck::Kind::Condition,
          "_Generic(" + sample + ", " + known->spelling + ": " + more + ", default: 0)");
  }

  bool varies(CXCursor declaration) {
    if (clang_Cursor_isNull(declaration) != 0) return false;
    const auto known = std::ranges::find_if(
        varying_, [&](const auto& entry) { return clang_equalCursors(entry.first, declaration); });
    if (known != varying_.end()) return known->second;
    return varying_.emplace_back(declaration, typeMayVary(excerpt_, declaration)).second;
  }

  void checkTypedef(CXCursor name) {
    if (name.kind == CXCursor_TypedefDecl && varies(name)) {
      std::string sample = "(*(" + nameOf(name) + "*)0)";
      CXType type = clang_getCursorType(name);
      if (arithmeticType(type)) sample = "(" + nameOf(name) + ")0";
      for (; isPointerOrArray(type); type = targetOf(type)) sample += "[0]";
      checkType(sample, type);
    }
  }

  void checkPlace(const Node& node) {
    const std::optional<std::string> sample = sampleOf(excerpt_, node);
    // The size of an enumeration depends on `-fshort-enums`.
    bool mayVary =
        !source_.dialect.isKnown && clang_getCanonicalType(node.type).kind == CXType_Enum;
    for (const Node* part = &node; sample; part = &(*part)[0]) {
      if (part->is(Kind::Member)) mayVary = mayVary || varies(part->declaration);
      if (!part->is(Kind::Variable)) continue;
      mayVary = mayVary || varies(part->variable->declaration);
      break;
    }
    if (!mayVary || !sample) return;
    // A pointer that the region follows under another name has no other mention.
    std::string element = *sample;
    CXType type = node.type;
    for (; isPointerOrArray(type); type = targetOf(type)) element += "[0]";
    checkType(element, type);
    if (node.is(Kind::Variable) && node.isArrayPlace())
      add(BuildCheck::Kind::Condition, "(const void*)&" + *sample + " == (const void*)" + *sample);
  }

  /// What the model has folded, though other compilers and targets may give it another value.
  void checkTargetsValue(const Node& node) {
    const bool isSystems = node.macro != nullptr && node.macro->isSystem;
    const bool isWideCharacter =
        node.text.ends_with('\'') && node.value && (*node.value < 0 || *node.value > 127);
    if (node.value && (isSystems || isWideCharacter) && abs(*node.value) < INT_MAX)
      add(BuildCheck::Kind::Condition, node.text + " == " + node.value->str());
    if (const std::optional<Type> type = integerType(node.type); type && type->spelling == "char")
      checkCharSign();
  }

  void checkCharSign() {
    add(BuildCheck::Kind::Preprocessor, source_.macros.isEverDefined("__CHAR_UNSIGNED__")
                                            ? "defined(__CHAR_UNSIGNED__)"
                                            : "!defined(__CHAR_UNSIGNED__)");
  }

  void checkConstant(const Node& node) {
    if (!source_.dialect.isKnown) checkTargetsValue(node);
    // `sizeof N` is larger than `sizeof (N)` if N is a sum or a product without parentheses.
    if (node.macro != nullptr && node.macro->mayVary())
      checkType(node.text, node.type, "sizeof " + node.text + " == sizeof(" + node.text + ")");
  }

  void visit(const Node& node) {
    if (node.isPlace()) checkPlace(node);
    if (node.is(Kind::Cast, "cast")) checkTypedef(node.declaration);
    if (node.is(Kind::Declare) && clang_Cursor_isNull(node.variable->declaration) == 0)
      for (const CXCursor& child : childrenOf(node.variable->declaration))
        if (child.kind == CXCursor_TypeRef) checkTypedef(clang_getCursorReferenced(child));
    if (node.is(Kind::Member) && !sampleOf(excerpt_, node) && varies(node.declaration)) {
      const CXType record = clang_getUnqualifiedType(node[0].type);
      checkType("((" + take(clang_getTypeSpelling(record)) + "*)0)->" + node.text, node.type);
    }
    if (node.is(Kind::Literal)) literals_.insert(node.text);
    checkConstant(node);
    if (node.is(Kind::Call)) visitCall(node);
  }

  void visitCall(const Node& call) {
    const Effects& effects = excerpt_.calls.effectsOf(call);
    if (!effects.isPure || effects.functions.empty()) return;
    for (const Function* function : effects.functions) {
      if (contains(callees_, function)) continue;
      callees_.push_back(function);
      // Its value may stand in a subscript or a bound.
      if (integerType(call.type) && excerpt_.sharesNames(*function))
        forEachNode(function->body, [this](const Node& node) { checkConstant(node); });
    }
    for (const Node* place : effects.reads) checkPlace(*place);
    if (varies(call.declaration))
      checkType(call.text + "(" + join({call.operands.size(), "0"}, ", ") + ")", call.type);
  }

  /// Another build may take a name for a macro, if some line that was left out defines it.
  void checkUndefined(std::span<const Token> tokens) {
    for (const Token& token : tokens)
      if (source_.annotations.defined.contains(token.text) &&
          source_.macros.find(token.text, excerpt_.span.begin) == nullptr)
        add(BuildCheck::Kind::Preprocessor, "!defined(" + token.text + ")");
  }

  void checkText(Span span) {
    for (const std::string& condition : source_.text.conditionsIn(span))
      add(BuildCheck::Kind::Preprocessor, condition);
    const std::vector<const Macro*> used = source_.macros.usedIn(span);
    const bool pastes = std::ranges::any_of(used, [](const Macro* x) { return x->has("##"); });
    checkUndefined(source_.text.codeIn(span));
    for (const Macro* macro : used) {
      checkUndefined(macro->body);
      if (macro->name.starts_with("CHAR_M") && !source_.dialect.isKnown) checkCharSign();
      if (macro->name == "assert") add(BuildCheck::Kind::Preprocessor, "defined(NDEBUG)");
      const auto isSpeltOut = [macro](const std::string& literal) {
        return std::ranges::any_of(macro->body, [&](const Token& token) {
          return token.kind == CXToken_Literal && literal.starts_with(token.text);
        });
      };
      if (macro->mayVary() &&
          (!macro->isConstant() || (pastes && std::ranges::any_of(literals_, isSpeltOut))))
        add(BuildCheck::Kind::Expansion, macro->sampleUse(), macro->sampleExpansion());
    }
  }

  const Excerpt& excerpt_;
  const Source& source_;
  std::vector<BuildCheck> checks_;
  std::vector<std::pair<CXCursor, bool>> varying_;
  std::vector<const Function*> callees_;
  std::set<std::string> literals_;
};

} // namespace

bool typeMayVary(const Excerpt& excerpt, CXCursor declaration) {
  const Source& source = excerpt.source;
  const int offset = source.unit.offsetOf(clang_getCursorLocation(declaration));
  if (offset < 0) return !isFromSystem(declaration);
  const Span span = declarationSpan(source, declaration, offset);
  const auto isVarying = [](const Macro* x) { return x->mayVary() && !x->isConstant(); };
  const auto isConditional = [&](const Token& token) {
    return !source.text.implies(excerpt.span.begin, token.begin);
  };
  const auto namesVaryingType = [&](CXCursor child) {
    const CXCursor name = clang_getCursorReferenced(child);
    return child.kind == CXCursor_TypeRef && name.kind == CXCursor_TypedefDecl &&
           typeMayVary(excerpt, name);
  };
  return std::ranges::any_of(source.text.codeIn(span), isConditional) ||
         std::ranges::any_of(source.macros.usedIn(span), isVarying) ||
         std::ranges::any_of(childrenOf(declaration), namesVaryingType);
}

std::vector<BuildCheck> buildChecks(const Excerpt& excerpt) {
  return Checks(excerpt).run();
}

} // namespace polyloom::c
