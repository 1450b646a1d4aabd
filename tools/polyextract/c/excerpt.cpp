#include "c/excerpt.hpp"

#include "c/flow.hpp"
#include "c/rewrite.hpp"
#include "support/text.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

std::pair<const Variable*, std::string> signatureOf(const Node& place) {
  std::string path;
  const Node* part = &place;
  for (; !part->is(Kind::Variable) && !part->operands.empty(); part = &(*part)[0])
    if (part->isPlace()) path += part->text + " ";
  return {part->variable, path};
}

} // namespace

Refusal refusalOf(const Node& unknownCall) {
  return {unknownCall.begin, "a call of " + shown(unknownCall.text) + ", which may have effects"};
}

Excerpt::Excerpt(Source& source, Calls& calls, const Function& function,
                 std::span<const Node> originals, Span span, bool inlinesCalls)
    : source(source), calls(calls), function(function),
      statements(originals.begin(), originals.end()), span(span) {
  for (Node& statement : statements) {
    if (inlinesCalls) inlineCalls(*this, statement);
    simplifyForms(statement);
    hasUnknownCall = hasUnknownCall || calls.unknownCallIn(statement) != nullptr;
    for (const Variable* variable : variablesWrittenIn(statement)) written_.insert(variable);
    forEachNode(statement, [this](const Node& node) {
      if (node.is(Kind::Assign)) targets_.insert(signatureOf(node[0]));
    });
  }
}

const Node* Excerpt::find(const std::function<bool(const Node&)>& test) const {
  for (const Node& statement : statements)
    if (const Node* found = findNode(statement, test)) return found;
  return nullptr;
}

bool Excerpt::declares(const Variable* variable) const {
  return span.holds(variable->offset);
}

bool Excerpt::mayChange(const Node& place) const {
  if (targets_.contains(signatureOf(place))) return true;
  const Variable* owner = ownerOf(place);
  return hasUnknownCall && (owner == nullptr || (!owner->isHidden() && !isConst(place.type)));
}

bool Excerpt::sees(const Variable* variable) const {
  const auto hides = [&](const Variable* other) {
    return other->name == variable->name && other != variable;
  };
  if (variable->offset >= span.begin) return false;
  return (clang_getCursorSemanticParent(variable->declaration).kind == CXCursor_TranslationUnit &&
          std::ranges::none_of(function.variables, hides)) ||
         find([=](const Node& node) { return node.variable == variable; }) != nullptr;
}

bool Excerpt::sharesNames(const Function& callee) const {
  const bool isEarlier = callee.span.end <= function.span.begin;
  const auto differs = [&](const Node& node) {
    const bool isGlobal = node.is(Kind::Named) || node.is(Kind::Call) ||
                          (node.is(Kind::Variable) && !node.variable->isAutomatic);
    const auto hides = [&node](const Variable* own) { return own->name == node.text; };
    return isGlobal && (!isEarlier || (node.is(Kind::Named) && !node.operands.empty()) ||
                        std::ranges::any_of(function.variables, hides));
  };
  const auto isRedefined = [this](const Macro* macro) {
    return macro->has("_Pragma") || source.macros.find(macro->name, span.begin) != macro;
  };
  return !callee.obstacle && findNode(callee.body, differs) == nullptr &&
         std::ranges::none_of(source.macros.usedIn(callee.span), isRedefined);
}

bool Excerpt::isReadAfter(const Node& statement, const Variable* variable) const {
  if (!variable->isHidden() || isLiveAfter(function, statement, variable)) return true;
  bool isRepeated = function.hasGoto;
  for (const Node* outer = statements[0].parent; outer != nullptr; outer = outer->parent)
    isRepeated = isRepeated || outer->isLoop();
  return !declares(variable) && std::ranges::any_of(variable->unseenUses, [&](int offset) {
    return offset >= span.end || (isRepeated && offset < span.begin);
  });
}

bool Excerpt::isLiveOut(const Variable* variable) const {
  return !declares(variable) && isReadAfter(statements.back(), variable);
}

const Node& Excerpt::keepAsOriginal(Node node) {
  Node& kept = nodes_.emplace_back(std::move(node));
  linkTree(kept, nullptr);
  return kept;
}

const Variable* Excerpt::newVariable(Variable model) {
  model.offset = span.begin;
  model.isParameter = false;
  return &variables_.emplace_back(std::move(model));
}

const Node& Excerpt::declare(const std::string& name, Node initialiser) {
  Node node{.kind = Kind::Declare,
            .type = initialiser.type,
            .variable = newVariable(
                {.name = name, .declaration = clang_getNullCursor(), .isAutomatic = true}),
            .begin = initialiser.begin};
  node.operands.push_back(std::move(initialiser));
  return keep(std::move(node));
}

} // namespace polyloom::c
