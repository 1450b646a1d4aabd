#include "c/evaluator.hpp"

#include "support/ranges.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

bool isComparison(const Node& node) {
  static constexpr std::string_view operators[] = {"<", "<=", ">", ">=", "==", "!="};
  return node.is(Kind::Binary) && contains(operators, node.text);
}

bool isNull(const Node& node) {
  return node.is(Kind::Cast) ? isNull(node[0]) : node.is(Kind::Literal, "0");
}

} // namespace

Condition Evaluator::comparison(const std::string& op, const Value& a, const Value& b) {
  Condition result = compared(symbols, op, a.polynomial, b.polynomial);
  if (!result.isExact) return result;
  result.needs = a.needs;
  append(result.needs, b.needs);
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

Condition Evaluator::logical(const Node& node) {
  // A longer condition is left to be tested where it stands.
  constexpr int largestCondition = 160;
  if (sizeOf(node) > largestCondition) return {};
  const bool isAnd = node.text == "&&";
  Condition left = condition(node[0]);
  const Cases domain = scope.domain;
  const bool wasSure = scope.isSure;
  enter(left, isAnd);
  scope.isSure = false;
  Condition right = condition(node[1]);
  scope.domain = domain;
  scope.isSure = wasSure;
  budget_.spend(count(left.holds) * (count(right.holds) + count(domain)));
  return combined(symbols, node.text, std::move(left), std::move(right));
}

Condition Evaluator::decided(const Node& node) {
  Condition result = condition(node);
  if (cutsCleanly(symbols, result, scope.domain) && assumptions.assume(result.needs, scope.domain))
    return result;
  return {};
}

void Evaluator::enter(const Condition& condition, bool outcome) {
  const Cases& cases = outcome ? condition.holds : condition.fails;
  if (cases != always()) scope.domain = symbols.intersection(scope.domain, cases);
  scope.isSure = scope.isSure && condition.isExact;
}

} // namespace polyloom::c
