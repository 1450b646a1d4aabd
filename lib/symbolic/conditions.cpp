#include "symbolic/conditions.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

constexpr int mostConditionCases = 24;

} // namespace

Condition compared(Symbols& symbols, Op op, const Polynomial& a, const Polynomial& b) {
  const Polynomial lead = isOneOf(op, {Op::Less, Op::LessEqual}) ? b - a : a - b;
  const bool isOrder = isOrdering(op);
  const Polynomial slack = isOneOf(op, {Op::Less, Op::Greater}) ? lead - 1 : lead;
  std::optional<Cases> holds = isOrder ? symbols.whereNonNegative(slack) : symbols.whereZero(slack);
  std::optional<Cases> fails = symbols.whereNonNegative(-slack - 1);
  const std::optional<Cases> above = isOrder ? Cases() : symbols.whereNonNegative(slack - 1);
  if (!holds || !fails || !above) return {};
  append(*fails, *above);
  if (op == Op::NotEqual) std::swap(holds, fails);
  Condition result{*holds, *fails, true,
                   binaryExpr(op, symbols.truth, symbols.expr(a), symbols.expr(b))};
  if (isOrder) result.slacks = {slack};
  return result;
}

Condition negation(const Symbols& symbols, Condition condition) {
  std::swap(condition.holds, condition.fails);
  condition.expr = unaryExpr(Op::Not, symbols.truth, std::move(condition.expr));
  if (condition.slacks.size() == 1)
    condition.slacks[0] = -condition.slacks[0] - 1;
  else
    condition.slacks.clear();
  return condition;
}

// `a || b` is `!(!a && !b)`.
Condition combined(const Symbols& symbols, Op op, Condition left, Condition right) {
  const bool isAnd = op == Op::And;
  if (!isAnd) {
    std::swap(left.holds, left.fails);
    std::swap(right.holds, right.fails);
  }
  Condition result{symbols.intersection(left.holds, right.holds), left.fails,
                   left.isExact && right.isExact};
  append(result.fails, right.fails);
  if (contains(result.fails, Conjunction())) result.fails = always();
  if (count(result.holds) > mostConditionCases || count(result.fails) > mostConditionCases)
    return {};
  result.needs = std::move(left.needs);
  for (const Need& need : right.needs)
    result.needs.push_back({need.value, symbols.intersection(need.when, left.holds)});
  if (isAnd && !left.slacks.empty() && !right.slacks.empty()) {
    result.slacks = std::move(left.slacks);
    append(result.slacks, std::move(right.slacks));
  }
  if (!isAnd) std::swap(result.holds, result.fails);
  result.expr = binaryExpr(op, symbols.truth, std::move(left.expr), std::move(right.expr));
  return result;
}

bool cutsCleanly(const Symbols& symbols, const Condition& condition, const Cases& domain) {
  const auto isFine = [&](const Cases& cases) {
    return count(cases) * count(domain) <= mostConditionCases ||
           count(symbols.intersection(cases, domain)) <= mostConditionCases;
  };
  return isFine(condition.holds) && isFine(condition.fails);
}

} // namespace polyloom
