#include "model/evaluate.hpp"

#include <charconv>
#include <cmath>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

/// A `double`, or a signed integer that fits an `int`. Integers stay that small so that their value
/// does not depend on their C type, and is exact here.
struct Number {
  double value = 0;
  bool isReal = false;

  [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(value); }
};

using Value = std::optional<Number>;

Value number(double value, bool isReal = false) {
  if (!isReal) value = std::trunc(value);
  const bool isExact = isReal ? std::isfinite(value) : std::abs(value) <= INT32_MAX;
  return isExact ? Value({value, isReal}) : std::nullopt;
}

Value truth(bool holds) {
  return Number{holds ? 1.0 : 0.0};
}

Value literal(const std::string& text) {
  const char* end = text.data() + text.size();
  if (text.find_first_of(".eE") != std::string::npos && !text.starts_with("0x")) {
    double value = 0;
    const auto [last, error] = std::from_chars(text.data(), end, value);
    return last == end && error == std::errc() ? number(value, true) : std::nullopt;
  }
  const int base = text.starts_with("0x") ? 16 : text.starts_with('0') ? 8 : 10;
  int value = 0;
  const auto [last, error] = std::from_chars(text.data() + (base == 16 ? 2 : 0), end, value, base);
  return last == end && error == std::errc() ? number(value) : std::nullopt;
}

Value integerOperation(Op op, std::int64_t a, std::int64_t b) {
  const auto exactly = [](std::int64_t value) { return number(static_cast<double>(value)); };
  if (op == Op::Divide && b != 0) return exactly(a / b);
  if (op == Op::Remainder && b != 0) return exactly(a % b);
  if (op == Op::BitAnd) return exactly(a & b);
  if (op == Op::BitOr) return exactly(a | b);
  if (op == Op::BitXor) return exactly(a ^ b);
  if (op == Op::Power && b >= 0) return number(std::round(std::pow(a, b)));
  if (a < 0 || b < 0 || b > 31) return std::nullopt;
  if (op == Op::ShiftLeft) return exactly(a << b);
  return op == Op::ShiftRight ? exactly(a >> b) : std::nullopt;
}

Value binary(Op op, Number left, Number right) {
  const bool isReal = left.isReal || right.isReal;
  const double a = left.value;
  const double b = right.value;
  if (op == Op::Add) return number(a + b, isReal);
  if (op == Op::Subtract) return number(a - b, isReal);
  if (op == Op::Multiply) return number(a * b, isReal);
  if (op == Op::Less) return truth(a < b);
  if (op == Op::Greater) return truth(a > b);
  if (op == Op::LessEqual) return truth(a <= b);
  if (op == Op::GreaterEqual) return truth(a >= b);
  if (op == Op::Equal) return truth(a == b);
  if (op == Op::NotEqual) return truth(a != b);
  if (op == Op::And) return truth(a != 0 && b != 0);
  if (op == Op::Or) return truth(a != 0 || b != 0);
  if (!isReal) return integerOperation(op, left.integer(), right.integer());
  return op == Op::Divide ? number(a / b, true) : std::nullopt;
}

Value unary(Op op, Number operand) {
  if (op == Op::Not) return truth(operand.value == 0);
  if (op == Op::Complement) return operand.isReal ? std::nullopt : number(-operand.value - 1);
  return number(op == Op::Negate ? -operand.value : operand.value, operand.isReal);
}

/// The functions of the standard library that are exactly rounded.
Value call(const std::string& function, double argument) {
  if (function == "abs" || function == "labs" || function == "llabs")
    return number(std::abs(argument));
  if (function == "fabs") return number(std::abs(argument), true);
  if (function == "sqrt") return number(std::sqrt(argument), true);
  if (function == "floor") return number(std::floor(argument), true);
  return function == "ceil" ? number(std::ceil(argument), true) : std::nullopt;
}

Value converted(Number operand, const Type& type) {
  if (type.spelling == "double") return number(operand.value, true);
  return type.kind == Type::Kind::Signed && type.bytes >= 4 ? number(operand.value) : std::nullopt;
}

Value valueAt(const Expr& expr, const std::vector<Int>& point) {
  if (expr.kind == Kind::Index) return number(expr.index.at(point).approximate());
  if (expr.kind == Kind::Constant) return literal(expr.text);
  std::vector<Number> operands;
  for (const Expr& operand : expr.operands) {
    const Value value = valueAt(operand, point);
    if (!value) return std::nullopt;
    const bool isTrue = value->value != 0;
    if (expr.op == (isTrue ? Op::Or : Op::And)) return truth(isTrue);
    operands.push_back(*value);
  }
  switch (expr.kind) {
  case Kind::Unary: return unary(expr.op, operands[0]);
  case Kind::Binary: return binary(expr.op, operands[0], operands[1]);
  case Kind::Select:
    return number(operands[operands[0].value != 0 ? 1 : 2].value,
                  operands[1].isReal || operands[2].isReal);
  case Kind::Convert: return converted(operands[0], expr.type);
  case Kind::Call: return operands.size() == 1 ? call(expr.text, operands[0].value) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

std::optional<bool> holdsAt(const Expr& condition, const std::vector<Int>& point) {
  const Value value = valueAt(condition, point);
  return value ? std::optional(value->value != 0) : std::nullopt;
}

} // namespace polyloom
