#include "lower/passes.hpp"

#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

/// Finds the part of a loop's range in which its subscripts are affine, and makes them so.
class Interior {
public:
  explicit Interior(int variable) : variable_(variable) {}

  void simplify(Expr& expr, Action& action) {
    for (Expr& operand : expr.operands) {
      simplify(operand, action);
      if (expr.kind != Expr::Kind::Element || operand.kind == Expr::Kind::Index) continue;
      Interior trial = *this;
      if (std::optional<Quasi> value = trial.valueOf(operand, action)) {
        *this = std::move(trial);
        operand = action.index(std::move(*value));
      }
    }
  }

  /// The variable is at least all of `starts`, and at most all of `ends`.
  std::vector<Quasi> starts;
  std::vector<Quasi> ends;

private:
  std::optional<Quasi> valueOf(const Expr& expr, const Action& action) {
    if (expr.type.kind != Type::Kind::Signed || expr.type.bytes != indexType().bytes)
      return std::nullopt;
    if (expr.kind == Expr::Kind::Index) return action.indices[expr.access];
    if (expr.kind == Expr::Kind::Select) {
      const std::optional<bool> holds = outcomeOf(expr.operands[0], action);
      return holds ? valueOf(expr.operands[*holds ? 1 : 2], action) : std::nullopt;
    }
    const bool isExtreme =
        expr.intrinsic == Intrinsic::Minimum || expr.intrinsic == Intrinsic::Maximum;
    if (count(expr.operands) != 2 || (expr.kind != Expr::Kind::Binary && !isExtreme))
      return std::nullopt;
    std::optional<Quasi> a = valueOf(expr.operands[0], action);
    std::optional<Quasi> b = a ? valueOf(expr.operands[1], action) : a;
    if (!b) return b;
    if (isExtreme) {
      const std::optional<int> sign = signOf(*a - *b, {-1, 1});
      if (!sign) return std::nullopt;
      return (*sign > 0) == (expr.intrinsic == Intrinsic::Maximum) ? a : b;
    }
    if (expr.op == Op::Add) return *a + *b;
    if (expr.op == Op::Subtract) return *a - *b;
    if (expr.op == Op::Multiply && a->isConstant()) return a->affine.constant() * *b;
    return expr.op == Op::Remainder ? remainderOf(*a, *b) : std::nullopt;
  }

  /// `(x - 1 + n) % n` is `x - 1`, and `(x + 1) % n` is `x + 1`.
  std::optional<Quasi> remainderOf(Quasi value, const Quasi& modulus) {
    if (modulus.isConstant() || modulus.uses(variable_) || !modulus.isAffine()) return std::nullopt;
    if (value.uses(modulus.size() - 1)) value = value - modulus;
    return require(value) && require(modulus - value - 1) ? std::optional(value) : std::nullopt;
  }

  std::optional<bool> outcomeOf(const Expr& test, const Action& action) {
    if (test.op == Op::Not) {
      const std::optional<bool> holds = outcomeOf(test.operands[0], action);
      return holds ? std::optional(!*holds) : holds;
    }
    if (test.kind != Expr::Kind::Binary || !isComparison(test.op)) return std::nullopt;
    const std::optional<Quasi> a = valueOf(test.operands[0], action);
    const std::optional<Quasi> b = a ? valueOf(test.operands[1], action) : a;
    const bool ifLess = isOneOf(test.op, {Op::Less, Op::LessEqual, Op::NotEqual});
    const bool ifGreater = isOneOf(test.op, {Op::Greater, Op::GreaterEqual, Op::NotEqual});
    const bool ifEqual = isOneOf(test.op, {Op::LessEqual, Op::GreaterEqual, Op::Equal});
    std::vector<int> likeZero;
    if (ifEqual == ifLess) likeZero.push_back(-1);
    if (ifEqual == ifGreater) likeZero.push_back(1);
    const std::optional<int> sign = b ? signOf(*a - *b, likeZero) : std::nullopt;
    return sign ? std::optional(*sign < 0 ? ifLess : ifGreater) : std::nullopt;
  }

  /// The sign that `gap` has away from the walls, which is then required. A gap of 0 may count as
  /// the signs `likeZero`. The wall is taken for the upper one if it moves up with a parameter or
  /// lies far from 0. A wrong guess only leaves the interior empty.
  std::optional<int> signOf(const Quasi& gap, const std::vector<int>& likeZero) {
    const int slope = gap.affine[variable_].sign();
    const Affine wall = Affine::variable(variable_) - slope * gap.affine;
    bool isUpper = wall.isConstant() && wall.constant() >= cost::shortestSweep;
    for (int v = 0; v < wall.size(); ++v) isUpper = isUpper || wall[v].sign() > 0;
    const int sign = isUpper ? -slope : slope;
    if (!require(Int(sign) * gap - (contains(likeZero, sign) ? 0 : 1))) return std::nullopt;
    return sign;
  }

  /// Narrows the interior to where `slack` is not negative. False if that is no bound of it.
  bool require(const Quasi& slack) {
    const Int& slope = slack.affine[variable_];
    const Quasi rest = slack - Affine::variable(variable_, slope);
    if (!slope.isUnit() || rest.uses(variable_)) return false;
    addExtreme(slope.sign() > 0 ? starts : ends, -slope * rest, slope.sign());
    return true;
  }

  int variable_;
};

void peel(Code& code) {
  for (Code& child : code.children) peel(child);
  const auto bindsVariable = [](const Code& part) { return part.variable >= 0; };
  if (code.kind != Code::Kind::Loop || code.loop.mode != Node::Mode::Vector || code.step != 1 ||
      code.lower.size() > 1 || code.upper.size() > 1 || code.fixedLength() > 0 ||
      anyCode(code.children[0], bindsVariable))
    return;
  Interior interior(code.variable);
  Code middle = code;
  forEachCode(middle, [&](Code& part) { interior.simplify(part.action.body, part.action); });
  if (interior.starts.empty() && interior.ends.empty()) return;
  for (const Quasi& start : interior.starts) addExtreme(middle.lower[0], start, 1);
  for (const Quasi& end : interior.ends) addExtreme(middle.upper[0], end, -1);

  code.loop = {.name = code.loop.name};
  Code before = code;
  before.upper.clear();
  for (const Quasi& start : interior.starts)
    addExtreme(before.upper.emplace_back(code.upper[0]), start - 1, -1);
  Code after = std::move(code);
  after.lower.clear();
  for (const Quasi& end : interior.ends)
    addExtreme(after.lower.emplace_back(middle.lower[0]), end + 1, 1);
  code = {.note = "the ends of the loop run apart from its middle"};
  if (!interior.starts.empty()) code.children.push_back(std::move(before));
  code.children.push_back(std::move(middle));
  if (!interior.ends.empty()) code.children.push_back(std::move(after));
}

} // namespace

void peelWalls(Kernel& kernel) {
  peel(kernel.code);
}

} // namespace polyloom
