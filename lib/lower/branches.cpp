#include "lower/passes.hpp"

namespace polyloom {
namespace {

using Kind = Expr::Kind;

/// Rewrites the body of one Statement.
class BranchSpeller {
public:
  BranchSpeller(Kernel& kernel, const Action& action, bool isMasked)
      : kernel_(kernel), action_(action), isMasked_(isMasked) {}

  void rewrite(Expr& statement) {
    std::vector<Expr>& parts = statement.operands;
    if (statement.kind == Kind::Assign && keepsOldValue(statement)) {
      std::vector<Expr>& choice = parts[1].operands;
      statement = {.kind = Kind::If, .operands = {choice[0], assignment(parts[0], choice[1])}};
    }
    std::vector<Expr> before;
    for (int k = 0; k < count(parts); ++k) {
      if (statement.kind == Kind::Block || (statement.kind == Kind::If && k > 0))
        rewrite(parts[k]);
      else if (statement.kind == Kind::Assign || statement.kind == Kind::If)
        takeOut(parts[k], isMasked_, before);
    }
    if (before.empty()) return;
    before.push_back(std::move(statement));
    statement = {.operands = std::move(before)};
  }

  std::vector<int> buffers;

private:
  /// Whether `expr` can neither fault nor raise an exception.
  [[nodiscard]] bool isSafeAhead(const Expr& expr) const {
    if (expr.kind == Kind::Convert) {
      const Expr& operand = expr.operands[0];
      return isSafeAhead(operand) &&
             (operand.kind == Kind::Constant ||
              (operand.type.isInteger() && expr.type.isInteger()) || operand.type == expr.type);
    }
    if (expr.kind == Kind::Element) return expr.operands.empty() && expr.access >= kernel_.arrays;
    return expr.kind == Kind::Constant || expr.kind == Kind::Index;
  }

  /// Whether `store` is `x = c ? value : x`, with a value that must not be computed ahead.
  [[nodiscard]] bool keepsOldValue(const Expr& store) const {
    const Expr& target = store.operands[0];
    const Expr& value = store.operands[1];
    if (value.kind != Kind::Select || isSafeAhead(value.operands[1])) return false;
    const Expr& old = value.operands[2];
    const std::optional<std::vector<Quasi>> subscripts = subscriptsOf(target, action_);
    return old == target || (old.kind == Kind::Element && old.access == target.access &&
                             subscripts && subscripts == subscriptsOf(old, action_));
  }

  static bool isChoiceOfLoads(const Expr& expr) {
    const auto loads = [](const Expr& part) {
      return (part.kind == Kind::Element && !part.operands.empty()) || isChoiceOfLoads(part);
    };
    return expr.kind == Kind::Select && (loads(expr.operands[1]) || loads(expr.operands[2]));
  }

  Expr newScalar(const std::string& name, const Type& type) {
    return element(kernel_.declare({.name = name, .type = type, .isFilled = true}, buffers), type,
                   {});
  }

  void takeOut(Expr& expr, bool namesFactors, std::vector<Expr>& before) {
    if (isChoiceOfLoads(expr)) {
      const Expr chosen = newScalar("chosen", expr.type);
      Expr choice{.kind = Kind::If,
                  .operands = {expr.operands[0], assignment(chosen, expr.operands[1]),
                               assignment(chosen, expr.operands[2])}};
      rewrite(choice);
      before.push_back(std::move(choice));
      expr = chosen;
      return;
    }
    // The operands of a piece's condition may be defined only where the earlier ones hold.
    if (isShortCircuit(expr.op) && expr.type.kind != Type::Kind::Bool) return;
    namesFactors = namesFactors && expr.kind != Kind::Select && expr.intrinsic != Intrinsic::Merge;
    for (Expr& operand : expr.operands) {
      takeOut(operand, namesFactors, before);
      // Parentheses within a sum stay: they protect a compensated sum under -ffast-math.
      if (!namesFactors || operand.op != Op::Parentheses || !operand.type.isFloating() ||
          !isOneOf(expr.op, {Op::Multiply, Op::Divide, Op::Power}))
        continue;
      const Expr factor = newScalar("factor", operand.type);
      before.push_back(assignment(factor, std::move(operand.operands[0])));
      operand = factor;
    }
  }

  Kernel& kernel_;
  const Action& action_;
  bool isMasked_;
};

bool branches(const Code& code) {
  return anyExpr(code.action.body, [](const Expr& part) {
    return part.kind == Kind::If || part.kind == Kind::Select;
  });
}

void spellOutBelow(Code& code, Kernel& kernel, bool isMasked) {
  // The compiler may copy any statement of a loop into the branches before it.
  isMasked = isMasked || (code.loop.isSimd && anyCode(code, branches));
  for (Code& child : code.children) spellOutBelow(child, kernel, isMasked);
  if (code.kind != Code::Kind::Statement) return;
  BranchSpeller speller(kernel, code.action, isMasked);
  speller.rewrite(code.action.body);
  if (speller.buffers.empty()) return;
  Code block{.buffers = std::move(speller.buffers)};
  block.children.push_back(std::move(code));
  code = std::move(block);
}

} // namespace

void spellOutBranches(Kernel& kernel) {
  spellOutBelow(kernel.code, kernel, false);
}

} // namespace polyloom
