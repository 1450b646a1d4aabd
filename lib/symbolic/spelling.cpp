#include "symbolic/spelling.hpp"

#include "support/ranges.hpp"

namespace polyloom {

std::string Spelling::of(int symbol) const {
  if (const auto name = names_.find(symbol); name != names_.end()) return name->second;
  const bool isDerived = symbols_[symbol].kind == Symbol::Kind::Derived;
  return isDerived ? of(symbols_.expr(Polynomial::of(symbol))) : symbols_[symbol].text;
}

std::string Spelling::of(const Expr& expr) const {
  const Speller speller = [this](const Expr& part) -> std::optional<Phrase> {
    if (part.kind == Expr::Kind::Index) return sum(Polynomial(part.index), false, true);
    return isFortran_ ? inFortran(part) : std::nullopt;
  };
  return phrase(expr, speller).within(Precedence::Primary);
}

/// What Fortran spells otherwise than C, or ranks otherwise.
std::optional<Phrase> Spelling::inFortran(const Expr& expr) const {
  static const std::map<Op, std::string> words = {
      {Op::Not, ".not. "}, {Op::And, ".and."}, {Op::Or, ".or."}, {Op::NotEqual, "/="}};
  const auto call = [this](const std::string& name, const std::vector<std::string>& arguments) {
    return Phrase{symbols_.vocabulary.intrinsic(name) + "(" + join(arguments, ", ") + ")"};
  };
  const bool isOperation = expr.kind == Expr::Kind::Unary || expr.kind == Expr::Kind::Binary;
  if (expr.op == Op::Parentheses ||
      (!isOperation && expr.op != Op::Cast && expr.kind != Expr::Kind::Select))
    return std::nullopt;
  const auto parts = listOf(expr.operands, [&](const Expr& operand) { return of(operand); });
  if (expr.kind == Expr::Kind::Select) return call("merge", {parts[1], parts[2], parts[0]});
  if (expr.op == Op::Cast)
    return call(expr.type.isInteger() ? "int" : "real",
                {parts[0], std::to_string(expr.type.bytes)});
  if (expr.op == Op::Remainder) return call("mod", parts);
  if (expr.op == Op::BitAnd) return call("iand", parts);
  std::string op = words.contains(expr.op) ? words.at(expr.op) : spellingOf(expr.op);
  if (isComparison(expr.op) && expr.operands[0].type.kind == Type::Kind::Bool)
    op = expr.op == Op::Equal ? ".eqv." : ".neqv.";
  return Phrase{count(parts) == 1 ? op + parts[0] : join(parts, " " + op + " "), Precedence::Comma};
}

/// If `isWidened`, the term is computed in the wide type even where its own would keep its value.
std::string Spelling::term(const Monomial& monomial, const Int& factor, bool inDouble,
                           bool isWidened) const {
  const std::string type = inDouble ? "double" : symbols_.wide.spelling;
  const bool isNarrow = monomial.empty() || symbols_[monomial.back()].type.spelling != type;
  std::vector<std::string> factors;
  // Fortran widens by a factor of its own, since the name `int` may be taken.
  if (isFortran_ && ((isWidened && isNarrow) || factor >= Int::powerOfTwo(31)))
    factors.push_back(factor.str() + "_8");
  else if (factor != 1 || monomial.empty())
    factors.push_back(factor.str());
  for (auto v = monomial.rbegin(); v != monomial.rend(); ++v) {
    const bool isCast = (symbols_[*v].type.kind == Type::Kind::Unsigned && !inDouble) ||
                        (isWidened && isNarrow && v == monomial.rbegin() && !isFortran_);
    factors.push_back((isCast ? "(" + type + ")" : "") + of(*v));
  }
  return join(factors, " * ");
}

/// Unless `isWide`, a symbol or a number alone keeps its own type.
Phrase Spelling::sum(const Polynomial& value, bool inDouble, bool isWide) const {
  const bool isAlone = value.symbol() || value.isConstant();
  if (value.isZero()) return {term({}, 0, inDouble, isWide)};
  // Fortran has `n - 1_8` for `(long)n - 1`.
  const bool isShifted = isFortran_ && !isAlone && (value - value.constant()).symbol();
  Phrase result{"", value.terms().size() > 1 ? Precedence::Sum : Precedence::Product};
  for (const auto& [monomial, coefficient] : value.terms()) {
    const bool isFirst = result.text.empty();
    bool isWidened =
        isAlone ? isWide || inDouble
                : isFirst || count(monomial) > 1 || (!coefficient.isUnit() && !monomial.empty());
    if (isShifted) isWidened = monomial.empty();
    if (!isFirst) result.text += coefficient.sign() < 0 ? " - " : " + ";
    if (isFirst && coefficient.sign() < 0) result.text = "-";
    result.text += term(monomial, abs(coefficient), inDouble, isWidened);
  }
  if (isFortran_ && result.text.starts_with('-'))
    result.precedence = Precedence::Sum;
  else if (isAlone && !isFortran_)
    result.precedence = Precedence::Prefix;
  else if (isAlone && (!isWide || value.isConstant()))
    result.precedence = Precedence::Primary;
  return result;
}

Phrase Spelling::of(const Polynomial& value, bool inDouble) const {
  return sum(value, inDouble && !isFortran_, false);
}

// A product that wraps around is still right modulo 2^64, as is every sum of such products.
std::string Spelling::product(const Monomial& factors) const {
  if (isFortran_) return term(factors, 1, false, true);
  std::vector<std::string> texts;
  int bits = 0;
  for (const int factor : factors) {
    const Type& type = symbols_[factor].type;
    texts.insert(texts.begin(), of(factor));
    bits += 8 * type.bytes - static_cast<int>(type.kind == Type::Kind::Signed);
  }
  const std::string text = join(texts, " * ");
  return bits < 64 ? "(long)" + text : "(long)((unsigned long)" + text + ")";
}

std::string Spelling::quotient(Op op, const Polynomial& dividend, const Polynomial& divisor) const {
  if (!isFortran_)
    return comparison(divisor - 1) + " ? " + of(dividend).within(Precedence::Product) + " " +
           spellingOf(op) + " " + of(divisor).within(Precedence::Prefix) + " : 0";
  const Phrase wide = sum(dividend, false, true);
  if (op == Op::Divide)
    return wide.within(Precedence::Product) + " / " + of(divisor).within(Precedence::Prefix);
  return symbols_.vocabulary.intrinsic(op == Op::Remainder ? "mod" : "modulo") + "(" + wide.text +
         ", " + sum(divisor, false, true).text + ")";
}

std::string Spelling::comparison(const Polynomial& value, bool isEquality) const {
  Polynomial left;
  for (const auto& [monomial, coefficient] : value.terms())
    if (!monomial.empty() && coefficient.sign() > 0) left.add(monomial, coefficient);
  const bool isFlipped = left.isZero();
  if (isFlipped) left = Polynomial(value.constant()) - value;
  const Polynomial right = isFlipped ? Polynomial(value.constant()) : left - value;
  const bool inDouble = value.degree() > 1;
  const std::string op = isFlipped ? " <= " : " >= ";
  return of(left, inDouble).text + (isEquality ? " == " : op) + of(right, inDouble).text;
}

std::string Spelling::alternatives(const std::vector<Polynomial>& values) const {
  const auto tests = listOf(values, [&](const Polynomial& value) { return comparison(value); });
  if (isFortran_) return join(tests, " .or. ");
  return tests.size() > 1 ? "(" + join(tests, " || ") + ")" : tests[0];
}

std::string Spelling::of(const Cases& cases) const {
  std::vector<std::string> choices;
  for (const Conjunction& condition : cases) {
    std::vector<std::string> tests;
    for (const Constraint& constraint : condition)
      tests.push_back(comparison(Polynomial(constraint.value.affine), constraint.isEquality));
    const std::string all = tests.empty() ? "1" : join(tests, " && ");
    choices.push_back(tests.size() > 1 && cases.size() > 1 ? "(" + all + ")" : all);
  }
  return choices.empty() ? "0" : join(choices, " || ");
}

} // namespace polyloom
