#include "clang/escapes.hpp"

#include <algorithm>

namespace polyloom::c {
namespace {

/// `isSubscripted`: `node` is an address that is at once followed.
void findAddresses(Source& source, const Tree& node, bool isSubscripted = false) {
  if (node.is(Kind::Named)) return;
  if (node.isArrayPlace() && !isSubscripted) letEscape(source, node);
  if (node.is(Op::AddressOf)) letEscape(source, node[0]);
  if (node.is(Kind::Assign) && node[0].is(Kind::Variable)) {
    Variable& variable = source.variable(cursorOf(node[0].variable->origin));
    variable.isRestrict = false;
    // `typeof` of an array parameter looks like an array.
    if (variable.type.isArray()) variable.type = source.types.pointerTo(variable.type.target());
  }
  const bool isSum = node.is(Op::Add) || node.is(Op::Subtract);
  for (const Tree& operand : node.operands)
    findAddresses(source, operand, node.is(Kind::Element) || (isSum && isSubscripted));
}

/// Finds the variables that text uses which this build leaves out: skipped branches, and the
/// arguments of macros that another build may define otherwise, such as `assert`.
void findUnseenUses(Source& source, const Procedure& function) {
  std::map<std::string, std::vector<Variable*>> named;
  for (const Variable* variable : function.variables)
    named[variable->name].push_back(&source.variable(cursorOf(variable->origin)));
  std::set<std::pair<int, const Variable*>> seen;
  forEachTree(function.body,
              [&seen](const Tree& node) { seen.emplace(node.begin, node.variable); });
  const auto note = [&](const Token& token, bool isSkipped, int offset) {
    const auto found = named.find(token.text);
    if (found == named.end()) return;
    const bool isAddressed = (&token)[-1].text == "&";
    for (Variable* variable : found->second) {
      if (!seen.contains({offset, variable})) variable->unseenUses.push_back(offset);
      const bool decays = variable->type.isArray() && (&token)[1].text != "[";
      variable->isAliased = variable->isAliased || (isSkipped && (isAddressed || decays));
    }
  };
  const std::span<const Token> code = source.text.codeIn(function.span);
  int open = 0;
  int macroStart = 0;
  for (std::size_t k = 1; k + 1 < code.size(); ++k) {
    const bool isSkipped = source.text.isSkipped(code[k].begin);
    if (isSkipped || open > 0) note(code[k], isSkipped, isSkipped ? code[k].begin : macroStart);
    if (isSkipped) continue;
    const Macro* macro = source.macros.find(code[k - 1].text, code[k].begin);
    const bool mayDrop = macro != nullptr && (macro->mayVary() || macro->name == "assert");
    if (open == 0) macroStart = code[k - 1].begin;
    if (code[k].text == "(" && (open > 0 || mayDrop)) ++open;
    if (code[k].text == ")" && open > 0) --open;
  }
  for (const Directive& directive : source.text.directivesIn({0, function.span.end})) {
    if (directive.name != "define" || !source.text.isSkipped(directive.begin) ||
        std::ranges::count(code, directive.word(0), &Token::text) == 0)
      continue;
    for (const Token& use : code)
      for (const Token& word : directive.words)
        if (use.text == directive.word(0) && named.contains(word.text))
          for (Variable* variable : named[word.text]) variable->unseenUses.push_back(use.begin);
  }
}

} // namespace

void letEscape(Source& source, const Tree& place) {
  // In C++ a reference may be bound to these too.
  if (source.dialect.isCxx && place.isExpression() && !place.isPlace()) {
    const bool yieldsPlace =
        place.is(Kind::Select) || place.is(Kind::Assign) || place.is(Op::Comma) ||
        (place.is(Kind::Convert) && !place.type.isNumber()) || place.is(Kind::List);
    for (const Tree& operand : place.operands)
      if (yieldsPlace) letEscape(source, operand);
  }
  if (const Variable* owner = ownerOf(place); owner != nullptr && !owner->isBound)
    source.variable(cursorOf(owner->origin)).isAliased = true;
}

void findEscapes(Source& source, const Procedure& function) {
  findAddresses(source, function.body);
  findUnseenUses(source, function);
}

} // namespace polyloom::c
