#include "extract/evaluator.hpp"

#include "support/ranges.hpp"

namespace polyloom::extract {
namespace {

bool isNull(const Tree& node) {
  return node.is(Kind::Convert) ? isNull(node[0]) : node.is(Kind::Literal) && node.value == Int(0);
}

} // namespace

Condition Evaluator::comparison(Op op, const Value& a, const Value& b) {
  Condition result = compared(symbols, op, a.polynomial, b.polynomial);
  if (!result.isExact) return result;
  result.needs = a.needs;
  append(result.needs, b.needs);
  return result;
}

Condition Evaluator::condition(const Tree& node) {
  if (node.is(Op::Not)) return negation(symbols, condition(node[0]));
  if (isShortCircuit(node.op)) return logical(node);
  if (node.is(Op::Parentheses)) return condition(node[0]);
  if (node.type.isPointerOrArray()) return pointerTest(node);
  if (isComparison(node.op) && node[0].type.isPointerOrArray()) {
    if (isOrdering(node.op) || !(isNull(node[0]) || isNull(node[1]))) return {};
    Condition test = pointerTest(unconverted(node[isNull(node[0]) ? 1 : 0]));
    return node.op == Op::Equal ? negation(symbols, std::move(test)) : test;
  }
  const std::optional<Value> a = strictly(isComparison(node.op) ? node[0] : node);
  const std::optional<Value> b = a && isComparison(node.op) ? strictly(node[1]) : Value();
  if (!a || !b) return {};
  return comparison(isComparison(node.op) ? node.op : Op::NotEqual, *a, *b);
}

Condition Evaluator::pointerTest(const Tree& pointer) {
  if (!pointer.isPlace() || pointer.isArrayPlace() || state.bindings.contains(pointer.variable))
    return {};
  const std::optional<Value> isSet = loaded(pointer, true);
  return isSet ? comparison(Op::Greater, *isSet, {}) : Condition();
}

Condition Evaluator::logical(const Tree& node) {
  // A longer condition is left to be tested where it stands.
  constexpr int largestCondition = 160;
  if (sizeOf(node) > largestCondition) return {};
  const bool isAnd = node.op == Op::And;
  Condition left = condition(node[0]);
  const Cases domain = state.domain;
  const bool wasSure = state.isSure;
  enter(left, isAnd);
  state.isSure = false;
  Condition right = condition(node[1]);
  state.domain = domain;
  state.isSure = wasSure;
  budget_.spend(count(left.holds) * (count(right.holds) + count(domain)));
  return combined(symbols, node.op, std::move(left), std::move(right));
}

Condition Evaluator::decided(const Tree& node) {
  Condition result = condition(node);
  if (cutsCleanly(symbols, result, state.domain) && assumptions.assume(result.needs, state.domain))
    return result;
  return {};
}

void Evaluator::enter(const Condition& condition, bool outcome) {
  const Cases& cases = outcome ? condition.holds : condition.fails;
  if (cases != always()) state.domain = symbols.intersection(state.domain, cases);
  state.isSure = state.isSure && condition.isExact;
}

} // namespace polyloom::extract
