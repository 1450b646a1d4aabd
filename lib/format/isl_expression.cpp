#include "format/isl.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int mostDigits = 200;
/// A modulus doubles the floors of its operand, so nested ones must be stopped early.
constexpr int mostFloors = 64;

///     sum     = [sign] product {sign product}
///     product = factor {("*" | "/") factor} | factor ("mod" | "%") factor
///     factor  = number [factor] | name | "(" sum ")" | ("floor" | "ceil") "(" sum ")"
class ExpressionReader {
public:
  ExpressionReader(Cursor& in, const std::vector<std::string>& names) : in_(in), names_(names) {}

  Fraction sum() {
    Fraction total = signedProduct();
    while (in_.sees("+") || (in_.sees("-") && !in_.sees("->"))) {
      const bool subtracts = in_.accept("-");
      if (!subtracts) in_.expect("+");
      const Fraction term = signedProduct();
      total = combined(total, term, subtracts ? -1 : 1);
      checkSize(total);
    }
    return total;
  }

private:
  void checkSize(const Fraction& value) const {
    if (value.numerator.floorCount() > mostFloors)
      in_.fail("an expression may have at most " + counted(mostFloors, "floor"));
  }

  Fraction signedProduct() {
    const bool isNegative = in_.accept("-");
    if (!isNegative) in_.accept("+");
    Fraction value = product();
    if (isNegative) value.numerator = -std::move(value.numerator);
    checkSize(value);
    return value;
  }

  bool seesModulo() const { return in_.sees("mod") || in_.sees("%"); }

  Fraction product() {
    bool isSingle = !isDigit(in_.next());
    Fraction value = factor();
    isSingle = isSingle || value.numerator.isConstant();
    for (; in_.sees("*") || in_.sees("/") || seesModulo(); isSingle = false) {
      // C and isl disagree on what `2*i % 3` means.
      if (seesModulo() && !isSingle) in_.expected("parentheses around the operand of a modulus");
      if (in_.accept("*")) {
        value = times(std::move(value));
      } else if (in_.accept("/")) {
        value.denominator *= divisor();
      } else {
        if (value.denominator != 1) in_.fail("the operand of a modulus must be an integer");
        if (!in_.accept("mod")) in_.expect("%");
        value.numerator = floorMod(value.numerator, divisor());
        checkSize(value);
      }
    }
    return value;
  }

  /// `left` times the factor that comes next.
  Fraction times(Fraction left) {
    const bool isNegative = in_.accept("-");
    Fraction right = factor();
    if (!left.numerator.isConstant()) std::swap(left, right);
    if (!left.numerator.isConstant())
      in_.fail("expected an affine expression, but found a product of variables");
    const Int& scale = left.numerator.affine.constant();
    return {(isNegative ? -scale : scale) * std::move(right.numerator),
            left.denominator * right.denominator};
  }

  Int number(std::string_view what) {
    const std::string_view digits = in_.digits(what);
    if (count(digits) > mostDigits)
      in_.fail("a number may have at most " + counted(mostDigits, "digit"));
    return Int::parse(digits).value_or(0);
  }

  Int divisor() {
    const Location where = in_.location();
    Int value = number("a positive whole number as divisor");
    if (value.isZero()) throw Error(where, "expected a positive divisor, but found 0");
    return value;
  }

  Fraction parenthesized() {
    in_.open("(");
    Fraction value = sum();
    in_.close(")");
    return value;
  }

  bool seesFactorAfterNumber() const {
    return in_.sees("(") || in_.sees("floor") || in_.sees("ceil") ||
           (!in_.nextName().empty() && contains(names_, in_.nextName()));
  }

  Fraction factor() {
    if (isDigit(in_.next())) {
      Fraction value{Affine(number("a number"))};
      return seesFactorAfterNumber() ? times(std::move(value)) : value;
    }
    if (in_.sees("(")) return parenthesized();
    if (const bool roundsUp = in_.accept("ceil"); roundsUp || in_.accept("floor")) {
      const auto [numerator, denominator] = parenthesized();
      return {floorDiv(roundsUp ? numerator + (denominator - 1) : numerator, denominator)};
    }
    return {Affine::variable(variable())};
  }

  int variable() {
    const std::string_view name = in_.nextName();
    if (name.empty()) in_.expected("an expression");
    auto found = std::find(names_.rbegin(), names_.rend(), name);
    if (found == names_.rend())
      found = std::find(names_.rbegin(), names_.rend(), islName(std::string(name)));
    if (found == names_.rend()) in_.expected("a number, a parameter or a counter" + knownNames());
    in_.name("a variable");
    return static_cast<int>(names_.rend() - found) - 1;
  }

  std::string knownNames() const {
    std::vector<std::string> known = names_;
    std::erase(known, "");
    return known.empty() ? "" : " (" + join(known, ", ") + ")";
  }

  Cursor& in_;
  const std::vector<std::string>& names_;
};

} // namespace

Fraction combined(const Fraction& a, const Fraction& b, const Int& factor) {
  const Int common = lcm(a.denominator, b.denominator);
  return {floorDiv(common, a.denominator) * a.numerator +
              (factor * floorDiv(common, b.denominator)) * b.numerator,
          common};
}

Fraction readFraction(Cursor& in, const std::vector<std::string>& names) {
  return ExpressionReader(in, names).sum();
}

Quasi readQuasi(Cursor& in, const std::vector<std::string>& names) {
  Fraction value = readFraction(in, names);
  if (value.denominator != 1) in.fail("expected an integer: write floor(...) around a quotient");
  return std::move(value.numerator);
}

Int readInteger(Cursor& in, std::string_view what) {
  constexpr std::string_view separators = " \t\r\n\f\v#";
  std::string_view token = in.rest().substr(0, in.rest().find_first_of(separators));
  if (count(token) > mostDigits)
    in.fail("a number may have at most " + counted(mostDigits, "digit"));
  if (token.empty()) in.expected(what);
  const std::optional<Int> value = Int::parse(token);
  if (!value) in.fail("expected " + std::string(what) + ", but found " + shown(token));
  in.until(separators);
  return *value;
}

} // namespace polyloom
