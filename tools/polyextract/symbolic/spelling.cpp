#include "symbolic/spelling.hpp"

#include "support/ranges.hpp"

namespace polyloom {

std::string Spelling::of(int symbol) const {
  if (const auto name = names_.find(symbol); name != names_.end()) return name->second;
  if (symbols_[symbol].kind != Symbol::Kind::Derived) return symbols_[symbol].text;
  const Speller speller = [this](const Expr& part) -> std::optional<Phrase> {
    if (part.kind != Expr::Kind::Index) return std::nullopt;
    const Polynomial value(part.index);
    if (!value.symbol()) return of(value);
    return Phrase{term({*value.symbol()}, 1, "long", true), Precedence::Prefix};
  };
  return phrase(symbols_[symbol].expr, speller).within(Precedence::Primary);
}

/// If `isWidened`, the first factor is converted to `type` even where that keeps its value.
std::string Spelling::term(const Monomial& monomial, const Int& factor, const std::string& type,
                           bool isWidened) const {
  std::vector<std::string> factors;
  if (factor != 1 || monomial.empty()) factors.push_back(factor.str());
  for (auto v = monomial.rbegin(); v != monomial.rend(); ++v) {
    const Type& own = symbols_[*v].type;
    const bool isCast = (own.kind == Type::Kind::Unsigned && type == "long") ||
                        (isWidened && v == monomial.rbegin() && own.spelling != type);
    factors.push_back((isCast ? "(" + type + ")" : "") + of(*v));
  }
  return join(factors, " * ");
}

Phrase Spelling::of(const Polynomial& value, const std::string& type) const {
  if (value.isZero()) return {"0"};
  Phrase sum{"", value.terms().size() > 1 ? Precedence::Sum : Precedence::Product};
  for (const auto& [monomial, coefficient] : value.terms()) {
    const bool isFirst = sum.text.empty();
    const bool isAlone = value.symbol() && type == "long";
    const bool isWidened = !isAlone && (isFirst || count(monomial) > 1 || !coefficient.isUnit());
    if (!isFirst) sum.text += coefficient.sign() < 0 ? " - " : " + ";
    if (isFirst && coefficient.sign() < 0) sum.text = "-";
    sum.text += term(monomial, abs(coefficient), type, isWidened);
  }
  if (value.symbol() || value.isConstant()) sum.precedence = Precedence::Prefix;
  return sum;
}

std::string Spelling::comparison(const Polynomial& value, bool isEquality) const {
  Polynomial left;
  for (const auto& [monomial, coefficient] : value.terms())
    if (!monomial.empty() && coefficient.sign() > 0) left.add(monomial, coefficient);
  const bool isFlipped = left.isZero();
  if (isFlipped) left = Polynomial(value.constant()) - value;
  const Polynomial right = isFlipped ? Polynomial(value.constant()) : left - value;
  const std::string type = value.degree() > 1 ? "double" : "long";
  const std::string op = isFlipped ? " <= " : " >= ";
  return of(left, type).text + (isEquality ? " == " : op) + of(right, type).text;
}

std::string Spelling::of(const Cases& cases) const {
  std::vector<std::string> alternatives;
  for (const Conjunction& condition : cases) {
    std::vector<std::string> tests;
    for (const Constraint& constraint : condition)
      tests.push_back(comparison(Polynomial(constraint.value.affine), constraint.isEquality));
    const std::string all = tests.empty() ? "1" : join(tests, " && ");
    alternatives.push_back(tests.size() > 1 && cases.size() > 1 ? "(" + all + ")" : all);
  }
  return alternatives.empty() ? "0" : join(alternatives, " || ");
}

} // namespace polyloom
