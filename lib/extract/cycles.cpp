#include "extract/cycles.hpp"

namespace polyloom::extract {
namespace {

/// `if (h == n) h = 0`, or the like with `>=` or `>`.
struct Wrap {
  const Tree* variable;
  /// What it keeps `h` to.
  State::Limits interval;
  /// Whether it catches only the first value beyond.
  bool isExact;
};

/// An integer that no loop changes, and whose arithmetic cannot wrap around.
std::optional<Polynomial> fixedValue(Evaluator& evaluator, const Tree& node) {
  const std::optional<Value> value = evaluator.exact(node);
  if (!value || !value->needs.empty() || evaluator.symbols.levelOf(value->polynomial) > 0 ||
      value->polynomial.degree() > 1)
    return std::nullopt;
  return value->polynomial;
}

bool isWide(const Evaluator& evaluator, const Tree& node) {
  const Type& type = node.type.number;
  return type.isInteger() &&
         (type.bytes == 8 || (type.bytes == 4 && type.kind == Type::Kind::Signed &&
                              !evaluator.excerpt.dialect.definesOverflow));
}

std::optional<Wrap> wrapIn(Evaluator& evaluator, const Tree& statement) {
  if (!statement.is(Kind::If) || statement.hasElse()) return std::nullopt;
  const Tree& test = statement[0];
  const Tree* reset = &statement[1];
  while (reset->is(Kind::Block) && count(reset->operands) == 1) reset = reset->operands.data();
  if (!isOneOf(test.op, {Op::Equal, Op::GreaterEqual, Op::Greater}) || !reset->is(Op::Assign) ||
      !Evaluator::isTracked((*reset)[0]) || !isSameTree(test[0], (*reset)[0]) ||
      !isWide(evaluator, test[0]))
    return std::nullopt;
  const std::optional<Polynomial> end = fixedValue(evaluator, test[1]);
  const std::optional<Polynomial> first = fixedValue(evaluator, (*reset)[1]);
  if (!end || !first) return std::nullopt;
  return Wrap{&test[0], {*first, *end - (test.op == Op::Greater ? 0 : 1)}, test.op == Op::Equal};
}

/// Whether `a <= b`. The guard may have to ensure it.
bool isAtMost(Evaluator& evaluator, const Polynomial& a, const Polynomial& b, bool mayAssume) {
  const std::vector<Need> room = {{b - a}};
  if (evaluator.symbols.provesNonNegative(room[0].value, evaluator.state.domain)) return true;
  return mayAssume && !room[0].value.isConstant() &&
         evaluator.assumptions.assume(room, evaluator.state.domain);
}

/// Like `intervalOf`, but also for what is known exactly.
std::optional<State::Limits> boundsOf(Evaluator& evaluator, const Tree& node) {
  if (std::optional<State::Limits> interval = evaluator.intervalOf(node)) return interval;
  const std::optional<Polynomial> value = fixedValue(evaluator, node);
  return value ? std::optional(State::Limits{*value, *value}) : std::nullopt;
}

/// A constant that `node` is never below.
std::optional<Polynomial> leastOf(Evaluator& evaluator, const Tree& node) {
  if (const std::optional<State::Limits> interval = evaluator.intervalOf(node))
    return interval->least;
  if (operatorOf(node) == Op::Add && isWide(evaluator, node)) {
    const std::optional<Polynomial> a = leastOf(evaluator, node[0]);
    const std::optional<Polynomial> b = a ? leastOf(evaluator, node[1]) : a;
    return b ? std::optional(*a + *b) : b;
  }
  const std::optional<Value> value = evaluator.exact(node);
  if (!value || !value->needs.empty() || !evaluator.symbols.isKnown(value->polynomial))
    return std::nullopt;
  const std::optional<Int> least =
      evaluator.symbols.leastOver(value->polynomial, evaluator.state.domain);
  return least ? std::optional(Polynomial(*least)) : std::nullopt;
}

} // namespace

std::optional<State::Limits> Evaluator::intervalOf(const Tree& node) {
  const auto hasInterval = [this](const Tree& part) {
    const auto bound = state.bindings.find(part.variable);
    return bound != state.bindings.end() && std::holds_alternative<State::Limits>(bound->second);
  };
  if (!isWide(*this, node) || findTree(node, hasInterval) == nullptr || mayHaveEffects(node))
    return std::nullopt;
  if (node.is(Kind::Variable)) return std::get<State::Limits>(state.bindings[node.variable]);
  if (node.is(Op::Parentheses) ||
      (node.is(Kind::Convert) && node.type.number.kind == node[0].type.number.kind &&
       node.type.number.bytes >= node[0].type.number.bytes))
    return intervalOf(node[0]);
  const Op op = operatorOf(node);
  if (op != Op::Add && op != Op::Remainder) return std::nullopt;
  const std::optional<State::Limits> right = boundsOf(*this, node[1]);
  if (!right) return std::nullopt;
  if (op == Op::Add) {
    const std::optional<State::Limits> left = boundsOf(*this, node[0]);
    if (!left) return std::nullopt;
    return State::Limits{left->least + right->least, left->greatest + right->greatest};
  }
  const std::optional<Polynomial> least = leastOf(*this, node[0]);
  if (!least || !isAtMost(*this, {}, *least, false) ||
      !isAtMost(*this, Polynomial(Int(1)), right->least, true))
    return std::nullopt;
  return State::Limits{{}, right->greatest - 1};
}

std::optional<State::Limits> Evaluator::intervalAfter(const Tree& statement) {
  if (statement.is(Op::Assign)) return intervalOf(statement[1]);
  if (statement.is(Kind::Assign)) {
    const bool addsOne = arithmeticOf(statement.op) == Op::Add &&
                         (isIncrement(statement.op) || statement[1].value == Int(1));
    const std::optional<State::Limits> old = addsOne ? intervalOf(statement[0]) : std::nullopt;
    return old ? std::optional(State::Limits{old->least + 1, old->greatest + 1}) : old;
  }
  const std::optional<State::Limits> old =
      statement[0].is(Kind::Binary) ? intervalOf(statement[0][0]) : std::nullopt;
  const std::optional<Wrap> wrap = old ? wrapIn(*this, statement) : std::nullopt;
  if (!wrap || !isAtMost(*this, wrap->interval.least, old->least, false) ||
      (wrap->isExact && !isAtMost(*this, old->greatest, wrap->interval.greatest + 1, false)) ||
      !isAtMost(*this, wrap->interval.least, wrap->interval.greatest, true))
    return std::nullopt;
  return wrap->interval;
}

std::optional<Cycle> cycleIn(Evaluator& evaluator, const Tree& body) {
  const auto cycleOf = [&](const Tree& statement) -> std::optional<Cycle> {
    if (const std::optional<Wrap> wrap = wrapIn(evaluator, statement))
      return Cycle{wrap->variable, {}, wrap->interval};
    // `h = (h + 1) % n`, or `h = mod(h, n) + 1`.
    if (!statement.is(Op::Assign) || !Evaluator::isTracked(statement[0]) ||
        !mentions(statement[1], statement[0].variable))
      return std::nullopt;
    const bool isShifted = statement[1].is(Op::Add) && statement[1][1].value == Int(1);
    const Tree& rest = isShifted ? statement[1][0] : statement[1];
    const std::optional<Polynomial> size =
        operatorOf(rest) == Op::Remainder ? fixedValue(evaluator, rest[1]) : std::nullopt;
    if (!size) return std::nullopt;
    const Polynomial first(Int(isShifted ? 1 : 0));
    return Cycle{&statement[0], {}, {first, first + *size - 1}};
  };
  for (const Tree& statement : body.operands) {
    const bool mayWrap = statement.is(Kind::If) || statement.is(Op::Assign);
    const auto isInteger = [](const Variable* variable) { return variable->type.isInteger(); };
    const std::vector<const Variable*> written =
        mayWrap ? variablesWrittenIn(statement) : std::vector<const Variable*>();
    if (count(written) != 1 || !isInteger(written[0]) ||
        !evaluator.state.bindings.contains(written[0]))
      continue;
    std::optional<Cycle> cycle = cycleOf(statement);
    const std::optional<Polynomial> first =
        cycle ? fixedValue(evaluator, *cycle->variable) : std::nullopt;
    if (!first) continue;
    // An empty ring would have no bounds.
    const std::vector<Need> hasRoom = {{cycle->interval.greatest - cycle->interval.least}};
    if (!evaluator.assumptions.assume(hasRoom, always())) continue;
    cycle->first = {*first};
    return cycle;
  }
  return std::nullopt;
}

bool staysWithin(Evaluator& evaluator, const Cycle& cycle) {
  const std::optional<State::Limits> now = boundsOf(evaluator, *cycle.variable);
  return now && isAtMost(evaluator, cycle.interval.least, now->least, true) &&
         isAtMost(evaluator, now->greatest, cycle.interval.greatest, true);
}

} // namespace polyloom::extract
