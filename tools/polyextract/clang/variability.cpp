#include "clang/variability.hpp"

#include "extract/excerpt.hpp"
#include "support/text.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_bindings.hpp"
#include "clang/cxx_names.hpp"
#include "clang/portable.hpp"

#include <climits>

namespace polyloom::c {
namespace {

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
std::optional<std::string> sampleOf(const Excerpt& excerpt, const Tree& node) {
  const Tree* root = &node;
  while (!root->is(Kind::Variable) && !root->operands.empty()) root = &(*root)[0];
  return root->is(Kind::Variable) && excerpt.sees(root->variable) ? textOfSameType(node)
                                                                  : std::nullopt;
}

bool isTypedef(CXCursor name) {
  return name.kind == CXCursor_TypedefDecl || name.kind == CXCursor_TypeAliasDecl;
}

/// Whether the type of a C++ variable depends on other declarations in ways that are not followed:
/// through `auto`, `decltype` or a template.
bool hasDerivedType(CXCursor declaration) {
  CXType type = isTypedef(declaration) ? clang_getTypedefDeclUnderlyingType(declaration)
                                       : clang_getCursorType(declaration);
  if (isBinding(declaration)) return true;
  if (type.kind == CXType_FunctionProto) return hasObject(declaration);
  while (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
         type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray)
    type = clang_getPointeeType(type).kind != CXType_Invalid ? clang_getPointeeType(type)
                                                             : clang_getArrayElementType(type);
  const CXCursor named = clang_getTypeDeclaration(type);
  return type.kind > CXType_LastBuiltin
             ? !isTypedef(named) || isClass(clang_getCursorSemanticParent(named)) ||
                   type.kind == CXType_Auto
             : type.kind == CXType_Unexposed;
}

class Checks {
public:
  Checks(Source& source, CXCursor function, const Excerpt& excerpt)
      : excerpt_(excerpt), source_(source), function_(function), callees_(excerpt.inlined) {}

  std::vector<BuildCheck> run() {
    forEachTree(excerpt_.code, [this](const Tree& node) { visit(node); });
    checkText(excerpt_.site.span);
    for (const Procedure* function : callees_) {
      // The output is meant for the other files as they were read.
      if (source_.project.isForeign(cursorOf(function->origin))) continue;
      checkText(function->span);
      if (!source_.dialect.isKnown && isExported(cursorOf(function->origin)))
        add(BuildCheck::Kind::Preprocessor, "!defined(__PIC__) || defined(__PIE__)");
      // Another build may take its definition from another branch.
      for (const std::string& condition : source_.text.conditionsAround(function->span.begin))
        if (!source_.dialect.isKnown &&
            !source_.text.implies(excerpt_.site.span.begin, function->span.begin))
          add(BuildCheck::Kind::Preprocessor, condition);
    }
    return std::move(checks_);
  }

private:
  void add(BuildCheck::Kind kind, const std::string& text, const std::string& expected = "") {
    if (std::ranges::count(checks_, text, &BuildCheck::text) == 0)
      checks_.push_back({kind, text, expected});
  }

  /// Of `sample`, or of what that finally points to.
  void checkType(std::string sample, const DataType& type, const std::string& more = "1") {
    const DataType* inner = &type;
    for (; inner->isPointerOrArray(); inner = &inner->target()) sample += "[0]";
    if (!inner->isNumber()) return;
    const std::string& name = inner->number.spelling;
    add(BuildCheck::Kind::Condition,
        source_.dialect.isCxx ? "__is_same(const __typeof__(" + sample + "), const " + name + ")" +
                                    (more == "1" ? "" : " && " + more)
                              : "_Generic(" + sample + ", " + name + ": " + more + ", default: 0)");
  }

  bool varies(CXCursor declaration) {
    if (clang_Cursor_isNull(declaration) != 0) return false;
    const auto known = std::ranges::find_if(
        varying_, [&](const auto& entry) { return clang_equalCursors(entry.first, declaration); });
    if (known != varying_.end()) return known->second;
    return varying_
        .emplace_back(declaration, typeMayVary(source_, excerpt_.site.span.begin, declaration))
        .second;
  }

  void checkTypedef(CXCursor name) {
    if (!isTypedef(name) || source_.project.isForeign(name) || !varies(name)) return;
    const DataType type = source_.types.of(clang_getCursorType(name));
    std::string text = nameOf(name);
    if (source_.dialect.isCxx) {
      // An inlined function may name what the region cannot. Its variables are tested anyway.
      if (!isAccessible(name, function_) || !type.isNumber() ||
          isClass(clang_getCursorSemanticParent(name)))
        return;
      text = qualifiedName(name);
    }
    checkType(type.isNumber() ? "(" + text + ")0" : "(*(" + text + "*)0)", type);
  }

  /// The size of an enumeration depends on `-fshort-enums`.
  bool varies(const Variable& variable) {
    CXType type = clang_getCanonicalType(clang_getCursorType(cursorOf(variable.origin)));
    while (type.kind == CXType_Pointer || clang_getArrayElementType(type).kind != CXType_Invalid)
      type = type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                         : clang_getArrayElementType(type);
    return (!source_.dialect.isKnown && type.kind == CXType_Enum) ||
           varies(cursorOf(variable.origin));
  }

  /// Notes what a pointer of the region's own is set to, since only that has a name at its start.
  void noteTarget(const Tree& declaration) {
    if (source_.dialect.isCxx && declaration.type.isPointer() && declaration[0].isExpression())
      targets_.emplace(declaration.variable, withTargets(declaration[0]));
  }

  [[nodiscard]] Tree withTargets(Tree node) const {
    changeEachTree(node, [this](Tree& part) {
      if (const auto found = targets_.find(part.variable); found != targets_.end())
        part = found->second;
    });
    return node;
  }

  /// The library's containers have no tests of subscripts in the new code.
  void checkContainer(const Tree& member) {
    const std::string macro = "_GLIBCXX_ASSERTIONS";
    if (source_.macros.find(macro, excerpt_.site.span.begin) != nullptr)
      throw Refusal{member.begin, macro + " has the library test each subscript",
                    Reason::CompilerOptions};
    add(BuildCheck::Kind::Preprocessor, "!defined(" + macro + ")");
    if (!member.type.isArray() || source_.dialect.isKnown) return;
    if (const std::optional<std::string> sample = sampleOf(excerpt_, withTargets(member)))
      add(BuildCheck::Kind::Condition, "sizeof " + *sample + " / sizeof " + *sample +
                                           "[0] == " + std::to_string(member.type.shape->extent));
  }

  /// Clang lets no parallel loop name a structured binding from outside it.
  void checkOuterBinding(const Tree& name) {
    if (source_.macros.isEverDefined("__clang__") && source_.dialect.isKnown)
      throw Refusal{name.begin, "the structured binding " + shown(name.text) +
                                    ", which Clang allows in no parallel loop"};
    add(BuildCheck::Kind::Preprocessor, "!defined(__clang__)");
  }

  void checkPlace(const Tree& node) {
    const std::optional<std::string> sample = sampleOf(excerpt_, node);
    if (!sample) {
      if (node.is(Kind::Member) && varies(*node.member) && !source_.dialect.isCxx)
        checkType("((" + node[0].type.shape->spelling + "*)0)->" + node.member->name, node.type);
      return;
    }
    const Tree* part = &node;
    while (!part->is(Kind::Variable) && !(part->is(Kind::Member) && varies(*part->member)))
      part = &(*part)[0];
    if (part->is(Kind::Variable) && !varies(*part->variable)) return;
    // A pointer that the region follows under another name has no other mention.
    checkType(*sample, node.type);
    if (node.is(Kind::Variable) && node.isArrayPlace())
      add(BuildCheck::Kind::Condition, "(const void*)&" + *sample + " == (const void*)" + *sample);
  }

  /// What the model has folded, though other compilers and targets may give it another value.
  void checkTargetsValue(const Tree& node) {
    const bool isSystems = macroOf(node) != nullptr && macroOf(node)->isSystem;
    const bool isWideCharacter =
        node.text.ends_with('\'') && node.value && (*node.value < 0 || *node.value > 127);
    if (node.value && (isSystems || isWideCharacter) && abs(*node.value) < INT_MAX)
      add(BuildCheck::Kind::Condition, node.text + " == " + node.value->str());
    if (node.type.number.spelling == "char") checkCharSign();
  }

  void checkCharSign() {
    add(BuildCheck::Kind::Preprocessor, source_.macros.isEverDefined("__CHAR_UNSIGNED__")
                                            ? "defined(__CHAR_UNSIGNED__)"
                                            : "!defined(__CHAR_UNSIGNED__)");
  }

  void checkConstant(const Tree& node) {
    if (!source_.dialect.isKnown) checkTargetsValue(node);
    // `sizeof N` is larger than `sizeof (N)` if N is a sum or a product without parentheses.
    if (macroOf(node) != nullptr && macroOf(node)->mayVary())
      checkType(node.text, node.type, "sizeof " + node.text + " == sizeof(" + node.text + ")");
    const bool isVariable = source_.dialect.isCxx && node.is(Kind::Named) &&
                            macroOf(node) == nullptr && node.operands.empty();
    if (isVariable && !source_.dialect.isKnown) checkType(node.text, node.type);
  }

  void visit(const Tree& node) {
    if (node.isPlace()) targets_.empty() ? checkPlace(node) : checkPlace(withTargets(node));
    if (node.is(Kind::Member) && node.member->origin == nullptr) checkContainer(node);
    if (node.is(Kind::Declare)) noteTarget(node);
    if (node.is(Kind::Variable) && !excerpt_.declares(node.variable) &&
        isBinding(cursorOf(node.variable->origin)))
      checkOuterBinding(node);
    if (node.is(Op::Cast)) checkTypedef(cursorOf(node.origin));
    if (node.is(Kind::Declare) && node.variable->origin != nullptr)
      for (const CXCursor& child : childrenOf(cursorOf(node.variable->origin)))
        if (child.kind == CXCursor_TypeRef) checkTypedef(clang_getCursorReferenced(child));
    if (node.is(Kind::Literal)) literals_.insert(node.text);
    checkConstant(node);
    if (node.is(Kind::Call)) visitCall(node);
  }

  void visitCall(const Tree& call) {
    const Effects& effects = excerpt_.calls.effectsOf(call);
    if (effects.procedures.empty()) return;
    for (const Procedure* function : effects.procedures) {
      if (contains(callees_, function)) continue;
      callees_.push_back(function);
      // Its value may stand in a subscript or a bound.
      if (call.type.isInteger() && excerpt_.site.sharesNames(*function))
        forEachTree(function->body, [this](const Tree& node) { checkConstant(node); });
    }
    for (const Tree* place : effects.reads) checkPlace(*place);
    std::vector<std::string> zeros;
    zeros.reserve(call.operands.size());
    for (const Tree& operand : call.operands)
      zeros.push_back(source_.dialect.isCxx ? "(" + operand.type.number.spelling + ")0" : "0");
    if (excerpt_.site.sees(call) && varies(cursorOf(call.callee->origin)))
      checkType(call.text + "(" + join(zeros, ", ") + ")", call.type);
  }

  /// Another build may take a name for a macro, if some line that was left out defines it.
  void checkUndefined(std::span<const Token> tokens) {
    for (const Token& token : tokens)
      if (source_.annotations.defined.contains(token.text) &&
          source_.macros.find(token.text, excerpt_.site.span.begin) == nullptr)
        add(BuildCheck::Kind::Preprocessor, "!defined(" + token.text + ")");
  }

  void checkText(Span span) {
    for (const std::string& condition : source_.text.conditionsIn(span))
      add(BuildCheck::Kind::Preprocessor, condition);
    const std::vector<const Macro*> used = source_.macros.usedIn(span);
    const bool pastes = std::ranges::any_of(used, [](const Macro* x) { return x->has("##"); });
    // No guard could expand such a macro, and the only build needs none.
    const bool hasPragmas =
        source_.dialect.isKnown &&
        std::ranges::any_of(used, [](const Macro* x) { return x->has("_Pragma"); });
    checkUndefined(source_.text.codeIn(span));
    for (const Macro* macro : used) {
      checkUndefined(macro->body);
      if (macro->name.starts_with("CHAR_M") && !source_.dialect.isKnown) checkCharSign();
      if (macro->name == "assert" && !macro->has("__assert_fail"))
        add(BuildCheck::Kind::Preprocessor, "defined(NDEBUG)");
      const auto isSpeltOut = [macro](const std::string& literal) {
        return std::ranges::any_of(macro->body, [&](const Token& token) {
          return token.kind == CXToken_Literal && literal.starts_with(token.text);
        });
      };
      if (macro->mayVary() && !hasPragmas &&
          (!macro->isConstant() || (pastes && std::ranges::any_of(literals_, isSpeltOut))))
        add(BuildCheck::Kind::Expansion, macro->sampleUse(), macro->sampleExpansion());
    }
  }

  const Excerpt& excerpt_;
  Source& source_;
  CXCursor function_;
  std::vector<BuildCheck> checks_;
  std::vector<std::pair<CXCursor, bool>> varying_;
  std::vector<const Procedure*> callees_;
  std::set<std::string> literals_;
  std::map<const Variable*, Tree> targets_;
};

} // namespace

bool typeMayVary(const Source& source, int offset, CXCursor declaration) {
  if (!source.unit.has(declaration)) return false;
  const int own = source.unit.offsetOf(clang_getCursorLocation(declaration));
  if (own < 0) return !isFromSystem(declaration);
  if (source.dialect.isCxx && !source.dialect.isKnown && hasDerivedType(declaration)) return true;
  const Span span = declarationSpan(source, declaration, own);
  const auto isVarying = [](const Macro* x) { return x->mayVary() && !x->isConstant(); };
  const auto isConditional = [&](const Token& token) {
    return !source.text.implies(offset, token.begin);
  };
  const auto namesVaryingType = [&](CXCursor child) {
    const CXCursor name = clang_getCursorReferenced(child);
    return child.kind == CXCursor_TypeRef && isTypedef(name) && typeMayVary(source, offset, name);
  };
  return std::ranges::any_of(source.text.codeIn(span), isConditional) ||
         std::ranges::any_of(source.macros.usedIn(span), isVarying) ||
         std::ranges::any_of(childrenOf(declaration), namesVaryingType);
}

std::vector<BuildCheck> buildChecks(Source& source, CXCursor function, const Excerpt& excerpt) {
  return Checks(source, function, excerpt).run();
}

} // namespace polyloom::c
