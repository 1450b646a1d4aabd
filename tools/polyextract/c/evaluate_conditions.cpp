#include "c/evaluator.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

/// A condition that would cut a domain into more pieces is left to be tested where it stands.
constexpr int mostCases = 24;

bool isComparison(const Node& node) {
  static constexpr std::string_view operators[] = {"<", "<=", ">", ">=", "==", "!="};
  return node.is(Kind::Binary) && contains(operators, node.text);
}

bool isNull(const Node& node) {
  return node.is(Kind::Cast) ? isNull(node[0]) : node.is(Kind::Literal, "0");
}

Condition negation(Condition condition) {
  std::swap(condition.holds, condition.fails);
  condition.expr = operation(Expr::Kind::Unary, "!", intType(), {std::move(condition.expr)});
  if (condition.slacks.size() == 1)
    condition.slacks[0] = -condition.slacks[0] - 1;
  else
    condition.slacks.clear();
  return condition;
}

} // namespace

Condition Evaluator::comparison(const std::string& op, const Value& a, const Value& b) {
  const Polynomial lead = op[0] == '<' ? b.polynomial - a.polynomial : a.polynomial - b.polynomial;
  const bool isOrder = op[0] == '<' || op[0] == '>';
  const Polynomial slack = op.size() == 1 ? lead - 1 : lead;
  std::optional<Cases> holds = isOrder ? symbols.whereNonNegative(slack) : symbols.whereZero(slack);
  std::optional<Cases> fails = symbols.whereNonNegative(-slack - 1);
  const std::optional<Cases> above = isOrder ? Cases() : symbols.whereNonNegative(slack - 1);
  if (!holds || !fails || !above) return {};
  append(*fails, *above);
  if (op == "!=") std::swap(holds, fails);
  Condition result{*holds, *fails, true,
                   operation(Expr::Kind::Binary, op, intType(),
                             {symbols.expr(a.polynomial), symbols.expr(b.polynomial)}),
                   a.needs};
  append(result.needs, b.needs);
  if (isOrder) result.slacks = {slack};
  return result;
}

Condition Evaluator::condition(const Node& node) {
  if (node.is(Kind::Unary, "!")) return negation(condition(node[0]));
  if (node.is(Kind::Binary, "&&") || node.is(Kind::Binary, "||")) return logical(node);
  if (isPointerOrArray(node.type)) return pointerTest(node);
  if (isComparison(node) && isPointerOrArray(node[0].type)) {
    if (node.text[0] == '<' || node.text[0] == '>' || !(isNull(node[0]) || isNull(node[1])))
      return {};
    Condition test = pointerTest(unconverted(node[isNull(node[0]) ? 1 : 0]));
    return node.text == "==" ? negation(std::move(test)) : test;
  }
  const std::optional<Value> a = strictly(isComparison(node) ? node[0] : node);
  const std::optional<Value> b = a && isComparison(node) ? strictly(node[1]) : Value();
  if (!a || !b) return {};
  return comparison(isComparison(node) ? node.text : "!=", *a, *b);
}

Condition Evaluator::pointerTest(const Node& pointer) {
  if (!pointer.isPlace() || pointer.isArrayPlace() || scope.bindings.contains(pointer.variable))
    return {};
  const std::optional<Value> isSet = loaded(pointer, intType(), " != 0");
  return isSet ? comparison(">", *isSet, {}) : Condition();
}

// `a || b` is `!(!a && !b)`.
Condition Evaluator::logical(const Node& node) {
  const bool isAnd = node.text == "&&";
  Condition left = condition(node[0]);
  const Cases domain = scope.domain;
  const bool wasSure = scope.isSure;
  enter(left, isAnd);
  scope.isSure = false;
  Condition right = condition(node[1]);
  scope.domain = domain;
  scope.isSure = wasSure;
  if (!isAnd) {
    std::swap(left.holds, left.fails);
    std::swap(right.holds, right.fails);
  }
  Condition result{symbols.intersection(left.holds, right.holds), left.fails,
                   left.isExact && right.isExact};
  append(result.fails, right.fails);
  if (contains(result.fails, Conjunction())) result.fails = always();
  if (count(result.holds) > mostCases || count(result.fails) > mostCases) return {};
  result.needs = std::move(left.needs);
  for (const Need& need : right.needs)
    result.needs.push_back({need.value, symbols.intersection(need.when, left.holds)});
  if (isAnd && !left.slacks.empty() && !right.slacks.empty()) {
    result.slacks = std::move(left.slacks);
    append(result.slacks, std::move(right.slacks));
  }
  if (!isAnd) std::swap(result.holds, result.fails);
  result.expr = operation(Expr::Kind::Binary, node.text, intType(),
                          {std::move(left.expr), std::move(right.expr)});
  return result;
}

Condition Evaluator::decided(const Node& node) {
  Condition result = condition(node);
  const auto isFine = [this](const Cases& cases) {
    return count(cases) * count(scope.domain) <= mostCases ||
           count(symbols.intersection(cases, scope.domain)) <= mostCases;
  };
  if (isFine(result.holds) && isFine(result.fails) &&
      assumptions.assume(result.needs, scope.domain))
    return result;
  return {};
}

void Evaluator::enter(const Condition& condition, bool outcome) {
  const Cases& cases = outcome ? condition.holds : condition.fails;
  if (cases != always()) scope.domain = symbols.intersection(scope.domain, cases);
  scope.isSure = scope.isSure && condition.isExact;
}

} // namespace polyloom::c
