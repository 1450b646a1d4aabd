#include "clang/site.hpp"

#include "support/text.hpp"
#include "clang/boundaries.hpp"
#include "clang/calls.hpp"
#include "clang/cxx_lambdas.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_reader.hpp"
#include "clang/cxx_templates.hpp"
#include "clang/pragmas.hpp"
#include "clang/variability.hpp"

namespace polyloom::c {
namespace {

class CSite : public Site {
public:
  CSite(Source& source, const Procedure& function, Span span)
      : Site(span, span.begin), source_(source), function_(function) {
    for (const Macro* macro : source.macros.usedIn(span))
      for (const Token& token : macro->body) inMacros_.insert(token.text);
  }

  [[nodiscard]] bool sees(const Tree& name) const override {
    if (!name.is(Kind::Variable)) return !isHidden(name.text);
    const CXCursor declaration = cursorOf(name.variable->origin);
    const bool isGlobal =
        source_.dialect.isCxx
            ? declaration.kind == CXCursor_VarDecl && !isLocal(declaration) &&
                  isAccessible(declaration, cursorOf(function_.origin))
            : clang_getCursorSemanticParent(declaration).kind == CXCursor_TranslationUnit;
    return source_.unit.offsetOf(clang_getCursorLocation(declaration)) < span.begin && isGlobal &&
           !isHidden(name.text);
  }

  [[nodiscard]] bool sharesNames(const Procedure& callee) const override {
    if (source_.dialect.isCxx)
      return isPortable(source_, callee, span.begin) &&
             mayNameAllOf(source_, cursorOf(function_.origin), callee);
    const auto differs = [&](const Tree& node) {
      const bool isGlobal = node.is(Kind::Named) || node.is(Kind::Call) ||
                            (node.is(Kind::Variable) && !node.variable->isAutomatic);
      return isGlobal && (!isEarlier(callee) || (node.is(Kind::Named) && !node.operands.empty()) ||
                          isHidden(node.text));
    };
    const auto isRedefined = [this](const Macro* macro) {
      return macro->has("_Pragma") || source_.macros.find(macro->name, span.begin) != macro;
    };
    return findTree(callee.body, differs) == nullptr &&
           std::ranges::none_of(source_.macros.usedIn(callee.span), isRedefined);
  }

  [[nodiscard]] bool mayInline(const Procedure& callee) const override {
    if (source_.dialect.isCxx) return isPortable(source_, callee, span.begin);
    const auto isComment = [this](const Directive& line) { return isDormant(source_, line); };
    return isEarlier(callee) && clang_Cursor_hasAttrs(cursorOf(callee.origin)) == 0 &&
           std::ranges::all_of(source_.text.directivesIn(callee.span), isComment) &&
           !hasForeignCode(callee.body);
  }

  [[nodiscard]] bool typeMayVary(const Variable& variable) const override {
    return c::typeMayVary(source_, span.begin, cursorOf(variable.origin));
  }

  [[nodiscard]] std::vector<BuildCheck> checksFor(const Excerpt& excerpt) const override {
    const CXCursor function = cursorOf(function_.origin);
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
  [[nodiscard]] bool isEarlier(const Procedure& callee) const {
    return callee.span.end <= function_.span.begin;
  }

  /// Whether the function has a variable of that name anywhere.
  [[nodiscard]] bool isHidden(const std::string& name) const {
    return std::ranges::count(function_.variables, name, &Variable::name) > 0;
  }

  Source& source_;
  const Procedure& function_;
  /// The tokens of the macros that the region uses.
  std::set<std::string> inMacros_;
};

} // namespace

const Procedure* CFrontEnd::definitionOf(const Procedure& callee) {
  return c::definitionOf(source_, callee);
}

std::unique_ptr<Site> CFrontEnd::siteOf(const Procedure& procedure, Run run) {
  return std::make_unique<CSite>(source_, procedure, replaceableSpan(source_, run));
}

} // namespace polyloom::c
