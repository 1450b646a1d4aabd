#include "fortran/syntax.hpp"

namespace polyloom::fortran {
namespace {

std::string textsOf(const std::vector<Term>& terms, const std::string& separator) {
  std::vector<std::string> texts;
  texts.reserve(terms.size());
  for (const Term& term : terms)
    texts.push_back((term.keyword.empty() ? "" : term.keyword + "=") + textOf(term));
  return join(texts, separator);
}

std::string operatorText(const Term& term) {
  const bool isLogical = term[0].type.kind == Type::Kind::Bool;
  if (term.text == "&&") return ".and.";
  if (term.text == "||") return ".or.";
  if (term.text == "==" && isLogical) return ".eqv.";
  if (term.text == "!=") return isLogical ? ".neqv." : "/=";
  return term.text == "!" ? ".not." : term.text;
}

} // namespace

Term termOf(Term::Kind kind, std::string text, int offset, std::vector<Term> operands) {
  Term term{kind, std::move(text), offset, std::move(operands)};
  for (const Term& operand : term.operands) term.height = std::max(term.height, operand.height + 1);
  if (term.height > deepestSyntax) throw Refusal{offset, "this statement is nested too deeply"};
  return term;
}

void forEachTerm(const Term& term, const std::function<void(const Term&)>& visit) {
  visit(term);
  for (const Term& operand : term.operands) forEachTerm(operand, visit);
}

void forEachNode(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  for (const Block& block : node.blocks)
    for (const Node& part : block) forEachNode(part, visit);
}

bool anyTerm(const Term& term, const std::function<bool(const Term&)>& test) {
  return test(term) ||
         std::ranges::any_of(term.operands, [&](const Term& part) { return anyTerm(part, test); });
}

bool mentions(const Term& term, const std::string& name) {
  return anyTerm(term, [&](const Term& part) { return part.is(Term::Kind::Part, name); });
}

std::string textOf(const Term& term) {
  using Kind = Term::Kind;
  switch (term.kind) {
  case Kind::Literal: return term.spelt;
  case Kind::Designator: return textsOf(term.operands, "%");
  case Kind::Part:
    return term.spelt + (term.hasList ? "(" + textsOf(term.operands, ", ") + ")" : "");
  case Kind::Range:
    return textOf(term[0]) + ":" + textOf(term[1]) + (term[2].is(Kind::Missing) ? "" : ":") +
           textOf(term[2]);
  case Kind::Unary:
    return term.text == "()" ? "(" + textOf(term[0]) + ")" : operatorText(term) + textOf(term[0]);
  case Kind::Binary: return textsOf(term.operands, " " + operatorText(term) + " ");
  case Kind::Call:
  case Kind::Inquiry: return term.text + "(" + textsOf(term.operands, ", ") + ")";
  default: return "";
  }
}

int loopDepth(const Node& node) {
  int depth = node.rank;
  for (const Block& block : node.blocks)
    for (const Node& part : block) depth = std::max(depth, loopDepth(part));
  return depth + static_cast<int>(node.isLoop());
}

const Node* jumpOutOf(const Node& node, Node::Kind kind) {
  if (node.is(kind)) return &node;
  if (node.isLoop()) return nullptr;
  for (const Block& block : node.blocks)
    for (const Node& part : block)
      if (const Node* jump = jumpOutOf(part, kind)) return jump;
  return nullptr;
}

void linkBlock(Block& block, const Node* parent) {
  for (Node& node : block) {
    node.siblings = block;
    node.parent = parent;
    node.original = &node;
    for (Block& inner : node.blocks) linkBlock(inner, &node);
  }
}

} // namespace polyloom::fortran
