#include "c/escapes.hpp"

#include <algorithm>

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

/// Sets `isAssigned` and `escapes`.
class Escapes {
public:
  explicit Escapes(Source& source) : source_(source) {}

  /// `isSubscripted`: `node` is an address that is at once followed.
  void visit(const Node& node, bool isSubscripted = false) {
    if (node.is(Kind::Named)) return;
    if (node.isArrayPlace() && !isSubscripted) escape(ownerOf(node));
    if (node.is(Kind::Unary, "&")) escape(ownerOf(node[0]));
    if (node.is(Kind::Assign) && ownerOf(node[0]) != nullptr) assign(node[0]);
    const bool isSum = node.is(Kind::Binary, "+") || node.is(Kind::Binary, "-");
    for (const Node& operand : node.operands) {
      // What is not understood may yield or change the places in it.
      if (node.is(Kind::Other) && node.text != "this use of 'sizeof'") escape(ownerOf(operand));
      visit(operand, node.isDereference() || (isSum && isSubscripted));
    }
  }

private:
  void escape(const Variable* variable) {
    if (variable != nullptr) source_.variable(variable->declaration).escapes = true;
  }

  void assign(const Node& target) {
    Variable& variable = source_.variable(ownerOf(target)->declaration);
    variable.isAssigned = true;
    if (target.is(Kind::Variable)) variable.isPointer = isPointerOrArray(target.type);
  }

  Source& source_;
};

/// Finds the variables that text uses which this build leaves out: skipped branches, and the
/// arguments of macros that another build may define otherwise, such as `assert`.
void findUnseenUses(Source& source, const Function& function) {
  std::map<std::string, std::vector<Variable*>> named;
  for (const Variable* variable : function.variables)
    named[variable->name].push_back(&source.variable(variable->declaration));
  std::set<std::pair<int, const Variable*>> seen;
  forEachNode(function.body,
              [&seen](const Node& node) { seen.emplace(node.begin, node.variable); });
  const auto note = [&](const Token& token, bool isSkipped, int offset) {
    const auto found = named.find(token.text);
    if (found == named.end()) return;
    const bool isAddressed = (&token)[-1].text == "&";
    for (Variable* variable : found->second) {
      if (!seen.contains({offset, variable})) variable->unseenUses.push_back(offset);
      const bool decays = !variable->isPointer && (&token)[1].text != "[" &&
                          isArray(clang_getCursorType(variable->declaration));
      variable->escapes = variable->escapes || (isSkipped && (isAddressed || decays));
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

void findEscapes(Source& source, const Function& function) {
  Escapes(source).visit(function.body);
  findUnseenUses(source, function);
}

} // namespace polyloom::c
