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

} // namespace

Term termOf(Term::Kind kind, std::string text, int offset, std::vector<Term> operands) {
  Term term{kind, std::move(text), offset, std::move(operands)};
  for (const Term& operand : term.operands) term.height = std::max(term.height, operand.height + 1);
  if (term.height > ir::deepestSyntax)
    throw Refusal{offset, "this statement is nested too deeply", Reason::TooLarge};
  return term;
}

Term operationOf(Op op, std::string_view spelt, bool isLogical, int offset,
                 std::vector<Term> operands) {
  const Term::Kind kind = operands.size() == 1 ? Term::Kind::Unary : Term::Kind::Binary;
  Term term = termOf(kind, "", offset, std::move(operands));
  term.op = op;
  term.spelt = spelt;
  term.isLogical = isLogical;
  return term;
}

void forEachTerm(const Term& term, const std::function<void(const Term&)>& visit) {
  visit(term);
  for (const Term& operand : term.operands) forEachTerm(operand, visit);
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
    return term.op == Op::Parentheses ? "(" + textOf(term[0]) + ")" : term.spelt + textOf(term[0]);
  case Kind::Binary: return textsOf(term.operands, " " + term.spelt + " ");
  case Kind::Constructor: return "[" + textsOf(term.operands, ", ") + "]";
  default: return "";
  }
}

} // namespace polyloom::fortran
