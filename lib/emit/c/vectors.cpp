#include "emit/c/statements.hpp"

namespace polyloom {
namespace {

std::string laneSpelling(const Type& type) {
  if (!type.isInteger()) return type.spelling;
  return type.bytes == 4 ? "unsigned" : "unsigned long long";
}

/// The head of a call for square roots. The usual widths have a faster routine each.
std::string rootCall(const Type& type, int lanes, Runtime& runtime) {
  const int bits = 8 * type.bytes * lanes;
  const bool isUsual = bits == 128 || bits == 256 || bits == 512;
  return runtime.use("sqrt" + (isUsual ? std::to_string(bits) : "")) +
         (type.bytes == 4 ? "(s, " : "(d, ");
}

} // namespace

std::string vectorName(const Type& type, int lanes, Runtime& runtime) {
  const std::string lane = laneSpelling(type);
  std::string name = runtime.own(lane + "_x" + std::to_string(lanes));
  std::ranges::replace(name, ' ', '_');
  runtime.define(join({runtime.use("vector"), "(", lane, ", ", std::to_string(lanes), ", ", name,
                       "_t);\n#define ", name, "(first_) (*(", name, "_t*)&(first_))\n"},
                      ""));
  return name;
}

std::string vectorStatement(const Action& action, const Kernel& kernel,
                            const Statements& statements, Runtime& runtime) {
  const Type& type = action.body.operands[0].type;
  const std::string lane = laneSpelling(type);
  const Speller speller = [&](const Expr& expr) -> std::optional<Phrase> {
    const auto operand = [&](int k) { return phrase(expr.operands[k], speller); };
    if (!kernel.isVector(expr, action)) {
      Phrase scalar = phrase(expr, statements.speller(action));
      if (expr.type.spelling == lane && (expr.kind != Expr::Kind::Convert || expr.op == Op::Cast))
        return scalar;
      return Phrase{"(" + lane + ")" + scalar.within(Precedence::Prefix), Precedence::Prefix};
    }
    if (expr.kind == Expr::Kind::Convert) return operand(0);
    if (expr.intrinsic == Intrinsic::SquareRoot)
      return Phrase{rootCall(type, action.lanes, runtime) + operand(0).text + ")"};
    if (expr.intrinsic == Intrinsic::Shuffle)
      return Phrase{runtime.use(expr.text) + "(" +
                    join({std::to_string(action.lanes), operand(0).text, operand(1).text,
                          expr.operands[2].text},
                         ", ") +
                    ")"};
    if (expr.kind != Expr::Kind::Element) return std::nullopt;
    Phrase own = statements.elementOf(expr, action);
    if (expr.operands.empty()) return own;
    return Phrase{vectorName(type, action.lanes, runtime) + "(" + own.text + ")"};
  };
  return phrase(action.body, speller).text + ";";
}

} // namespace polyloom
