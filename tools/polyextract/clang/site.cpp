#include "clang/site.hpp"

#include "support/text.hpp"
#include "clang/boundaries.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_lambdas.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_private.hpp"
#include "clang/cxx_reader.hpp"
#include "clang/cxx_templates.hpp"
#include "clang/loop_text.hpp"
#include "clang/portable.hpp"
#include "clang/pragmas.hpp"
#include "clang/variability.hpp"

namespace polyloom::c {
namespace {

class CSite : public Site {
public:
  CSite(Source& source, const Procedure& function, Span span)
      : Site(span, span.begin), source_(source), project_(source.project), function_(function) {
    for (const Macro* macro : source.macros.usedIn(span))
      for (const Token& token : macro->body) inMacros_.insert(token.text);
    if (source.dialect.isCxx && source.dialect.isKnown)
      source.types.hideMembers(
          [&](CXCursor field) { return c::mayName(source, field, cursorOf(function.origin)); });
  }

  [[nodiscard]] bool sees(const Tree& name) const override {
    if (isHidden(name.text)) return false;
    if (name.is(Kind::Variable)) return seesVariable(cursorOf(name.variable->origin));
    if (name.is(Kind::Named)) return seesConstant(name);
    if (name.callee != nullptr) return seesFunction(name);
    return !name.is(Kind::Call) || name.text.starts_with("__builtin_") ||
           project_.isDeclaredBefore(name.text, span.begin);
  }

  // In C++, a declaration in a block would name a variable of the namespace around it.
  [[nodiscard]] std::optional<std::string> declarationOf(const Variable& variable) const override {
    const CXCursor declaration = cursorOf(variable.origin);
    if (source_.dialect.isCxx || variable.isAutomatic || variable.isThreadLocal ||
        variable.mayBeAlias || isHidden(variable.name) || isMacro(variable.name) ||
        seesVariable(declaration))
      return std::nullopt;
    return externDeclarationOf(project_, declaration, span.begin);
  }

  [[nodiscard]] bool sharesNames(const Procedure& callee) const override {
    const bool isOwn = !isForeign(callee);
    if (isOwn && source_.dialect.isCxx)
      return isPortable(source_, callee, span.begin) &&
             mayNameAllOf(source_, cursorOf(function_.origin), callee);
    // A call that has no meaning here may yet be inlined. If not, the Excerpt refuses it.
    const auto differs = [&](const Tree& node) {
      if (node.is(Kind::Member)) return !isOwn && !seesMember(node);
      if (node.is(Kind::Variable)) return !node.variable->isAutomatic && !mayName(node);
      if (node.is(Kind::Named)) return !node.operands.empty() || !sees(node);
      return node.is(Kind::Call) && !sees(node) &&
             (node.callee == nullptr || project_.definitionOf(*node.callee) == nullptr);
    };
    if (findTree(callee.body, differs) != nullptr) return false;
    if (!isOwn) return true;
    // The guard for other builds names the macros. In the only build, the tree says all.
    const auto isRedefined = [this](const Macro* macro) {
      return macro->has("_Pragma") ||
             (!source_.dialect.isKnown && source_.macros.find(macro->name, span.begin) != macro);
    };
    return std::ranges::none_of(source_.macros.usedIn(callee.span), isRedefined);
  }

  [[nodiscard]] bool mayInline(const Procedure& callee) const override {
    const CXCursor definition = cursorOf(callee.origin);
    Source& owner = project_.sourceOf(definition);
    if (!project_.isCompiledAlike(callee)) return false;
    if (source_.dialect.isCxx && !isForeign(callee)) return isPortable(source_, callee, span.begin);
    if (source_.dialect.isCxx)
      return isPortable(owner, callee, -1) && !owner.mentions.at(definition).dependsOnScope;
    const auto isHarmless = [&](const Directive& line) {
      const auto hasIt = [&line](const Tree& node) {
        return node.directive && node.directive->offset == line.begin;
      };
      return isDormant(owner, line) || findTree(callee.body, hasIt) != nullptr ||
             (owner.dialect.isKnown && isListed(" if ifdef ifndef elif else endif ", line.name));
    };
    const auto hasPragma = [](const Macro* macro) { return macro->has("_Pragma"); };
    return clang_Cursor_hasAttrs(definition) == 0 &&
           std::ranges::all_of(owner.text.directivesIn(callee.span), isHarmless) &&
           std::ranges::none_of(owner.macros.usedIn(callee.span), hasPragma) &&
           !hasForeignCode(callee.body);
  }

  [[nodiscard]] bool typeMayVary(const Variable& variable) const override {
    return c::typeMayVary(source_, span.begin, cursorOf(variable.origin));
  }

  [[nodiscard]] std::vector<BuildCheck> checksFor(const Excerpt& excerpt) const override {
    const CXCursor function = cursorOf(function_.origin);
    forEachTree(excerpt.code, [&](const Tree& node) {
      if (node.is(Kind::Member) && !canReach(source_, cursorOf(node.member->origin), function))
        throw Refusal{node.begin, "a call that uses the private member " + shown(node.member->name),
                      Reason::CallOfCxx};
    });
    std::vector<BuildCheck> checks = buildChecks(source_, function, excerpt);
    if (!isInstance(ownerOfThis(function))) return checks;
    // An instance lacks the branch that an `if constexpr` discards, so its statement ends early.
    if (source_.text.tokenFrom(span.end)->text == "else")
      throw Refusal{span.begin, "a loop without braces before an 'else' of a template"};
    const auto conditions = conditionsOfInstance(source_.unit, ownerOfThis(function));
    for (const std::string& condition : conditions.value_or(std::vector<std::string>{"false"}))
      checks.push_back({BuildCheck::Kind::Instance, condition});
    return checks;
  }

  // In braces of their own, the body's declarations hide nothing from the new code.
  [[nodiscard]] Opening openingIn(const Tree& loop) const override {
    const Span body = replaceableSpan(source_, {&loop.body(), 1});
    return {body.end, {{Edit::Kind::Insert, body.begin, "{"}, {Edit::Kind::Insert, body.end, "}"}}};
  }

  [[nodiscard]] bool isMentioned(const std::string& name) const override {
    return inMacros_.contains(name) || source_.text.mentions(name);
  }

  [[nodiscard]] bool isMacro(const std::string& name) const override {
    return source_.macros.isEverDefined(name);
  }

  [[nodiscard]] bool isSpecial(const std::string& name) const override { return isMacro(name); }

  /// Without the names of members.
  [[nodiscard]] std::vector<std::string> namesIn(const std::string& text) const override {
    std::vector<std::string> names;
    if (text.starts_with('"') || text.starts_with('\'')) return names;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t first = at;
      while (at < text.size() && isNameCharacter(text[at])) ++at;
      const std::string_view before = std::string_view(text).substr(0, first);
      if (at > first && !isDigit(text[first]) && !before.ends_with('.') && !before.ends_with("->"))
        names.push_back(text.substr(first, at - first));
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string> reservedNames(std::set<std::string> used) const override {
    constexpr std::string_view keywords =
        " const default double float int long sizeof short char signed struct unsigned void ";
    const std::vector<std::string>& macros = source_.macros.lowerCaseNames();
    used.insert(macros.begin(), macros.end());
    std::erase_if(used, [keywords](const std::string& x) {
      return !mayBeGenerated(x) || isListed(keywords, x);
    });
    return {used.begin(), used.end()};
  }

private:
  [[nodiscard]] bool isForeign(const Procedure& procedure) const {
    return project_.isForeign(cursorOf(procedure.origin));
  }

  [[nodiscard]] bool seesVariable(CXCursor declaration) const {
    if (declaration.kind != CXCursor_VarDecl || project_.isForeign(declaration)) return false;
    const bool isGlobal =
        source_.dialect.isCxx
            ? !isLocal(declaration) && isAccessible(declaration, cursorOf(function_.origin))
            : clang_getCursorSemanticParent(declaration).kind == CXCursor_TranslationUnit &&
                  project_.isDeclaredBefore(declaration, span.begin);
    return isGlobal && source_.unit.offsetOf(clang_getCursorLocation(declaration)) < span.begin;
  }

  /// A macro, an enumerator, a `sizeof` or a constant of C++.
  [[nodiscard]] bool seesConstant(const Tree& constant) const {
    if (const Macro* macro = macroOf(constant))
      return source_.macros.find(macro->name, span.begin) == macro;
    if (source_.dialect.isCxx) return !constant.text.empty();
    return !constant.operands.empty() || constant.text.starts_with('(') ||
           project_.isDeclaredBefore(constant.text, span.begin);
  }

  [[nodiscard]] bool seesFunction(const Tree& call) const {
    const CXCursor declaration = cursorOf(call.callee->origin);
    if (!project_.isForeign(declaration) && (source_.dialect.isCxx || isFromSystem(declaration)))
      return source_.dialect.isCxx || project_.isDeclaredBefore(call.text, span.begin);
    return project_.isDeclaredBefore(declaration, span.begin) &&
           isAccessible(declaration, cursorOf(function_.origin)) &&
           (!project_.isForeign(declaration) || !isMacro(nameOf(declaration)));
  }

  [[nodiscard]] bool seesMember(const Tree& node) const {
    const CXCursor function = cursorOf(function_.origin);
    return !source_.types.isIncompleteIn(function, *node[0].type.shape) &&
           !isMacro(node.member->name) && isAccessible(cursorOf(node.member->origin), function);
  }

  /// Whether the function has a variable of that name anywhere.
  [[nodiscard]] bool isHidden(const std::string& name) const {
    return std::ranges::count(function_.variables, name, &Variable::name) > 0;
  }

  Source& source_;
  Project& project_;
  const Procedure& function_;
  /// The tokens of the macros that the region uses.
  std::set<std::string> inMacros_;
};

} // namespace

const Procedure* CFrontEnd::definitionOf(const Procedure& callee) {
  return source_.project.definitionOf(callee);
}

Location CFrontEnd::locate(const Procedure& procedure, int offset) const {
  return source_.project.sourceOf(cursorOf(procedure.origin)).text.locate(offset);
}

std::unique_ptr<Site> CFrontEnd::siteOf(const Procedure& procedure, Run run) {
  return std::make_unique<CSite>(source_, procedure, replaceableSpan(source_, run));
}

std::unique_ptr<LoopText> CFrontEnd::textOf(const Procedure& procedure, const Tree& loop) {
  return loopText(source_, procedure, loop);
}

} // namespace polyloom::c
