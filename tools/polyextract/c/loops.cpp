#include "c/loops.hpp"

#include "c/flow.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

const Variable* targetVariable(const Node& node) {
  if (node.is(Kind::Declare)) return node.variable;
  return node.is(Kind::Assign) ? node[0].variable : nullptr;
}

bool stepsCounterOf(const Node& step, const Node& condition) {
  return step.is(Kind::Assign) && step[0].is(Kind::Variable) && integerType(step[0].type) &&
         mentions(condition, step[0].variable);
}

/// Takes the `n--` out of a condition such as `n--` or `n-- > 0`.
std::optional<Node> takeDecrement(Node& condition) {
  Node* part = condition.is(Kind::Binary, ">") || condition.is(Kind::Binary, "!=")
                   ? condition.operands.data()
                   : &condition;
  while (part->is(Kind::Cast, "")) part = part->operands.data();
  if (!part->is(Kind::Assign, "x--") || !stepsCounterOf(*part, condition)) return std::nullopt;
  return std::exchange(*part, Node((*part)[0]));
}

/// Whether `a; b` does the same as `b; a`, where `a` only sets `variable`.
bool commutes(const Node& a, const Node& b, const Variable* variable) {
  const auto isRead = [&a](const Variable* written) { return mentions(a, written); };
  const auto isWild = [](const Node& part) {
    return part.is(Kind::Call) || (part.is(Kind::Assign) &&
                                   (part[0].variable == nullptr || !part[0].variable->isHidden()));
  };
  return !mentions(b, variable) && std::ranges::none_of(variablesWrittenIn(b), isRead) &&
         findNode(b, isWild) == nullptr;
}

void findStart(CountedLoop& loop, const Node& clause) {
  const Variable* variable = loop.variable->variable;
  loop.before = commaParts(clause);
  const auto start = std::ranges::find(loop.before, variable,
                                       [](const Node* part) { return targetVariable(*part); });
  if (start == loop.before.end() || !((*start)->is(Kind::Declare) || (*start)->text == "=") ||
      !std::all_of(start + 1, loop.before.end(),
                   [&](const Node* part) { return commutes(**start, *part, variable); }))
    return;
  loop.start = *start;
  loop.before.erase(start);
}

/// Whether each case, once it fails, fails for all later values of `counter`, and does fail.
bool endsForGood(const Cases& cases, int counter, int direction) {
  const auto isRight = [&](const Constraint& constraint) {
    const Quasi& value = constraint.value;
    return !(value - value.affine).uses(counter) &&
           (!value.uses(counter) ||
            (!constraint.isEquality && value.affine[counter].sign() == -direction));
  };
  return std::ranges::all_of(cases, [&](const Conjunction& condition) {
    return std::ranges::all_of(condition, isRight) && contains(symbolsIn({condition}), counter);
  });
}

class Header {
public:
  Header(Evaluator& evaluator, const CountedLoop& loop)
      : evaluator_(evaluator), symbols_(evaluator.symbols), scope_(evaluator.scope), loop_(loop),
        type_(*integerType(loop.variable->type)), outer_(scope_.domain) {}

  Iterations read() {
    const Variable* variable = loop_.variable->variable;
    readStart();
    evaluator_.forget(*loop_.body);
    result_.counter = symbols_.add({.kind = Symbol::Kind::Counter,
                                    .type = type_,
                                    .level = count(scope_.counters) + 1,
                                    .name = variable->name});
    counter_ = Polynomial::of(result_.counter);
    scope_.counters.push_back(variable);
    scope_.bindings[variable] = Value{counter_};
    const Value next = readStep();
    if (loop_.stepsFirst) scope_.bindings[variable] = Value{counter_ + 1};
    const Condition condition = readCondition();
    scope_.bindings[variable] = Value{counter_};
    findIterations(symbols_, result_, outer_, condition, loop_.condition->begin);
    // With `n-- > 0` the last step wraps around, after the last test.
    const std::vector<Need> stepNeeds = loop_.stepsFirst ? std::vector<Need>() : next.needs;
    Cases tested = result_.domain;
    append(tested, result_.exit);
    if (!evaluator_.assumptions.assume(condition.needs, tested) ||
        !evaluator_.assumptions.assume(stepNeeds, result_.domain))
      refuse(*loop_.condition, "the counter or the bound of this loop wraps around");
    scope_.domain = result_.domain;
    return result_;
  }

private:
  [[noreturn]] static void refuse(const Node& node, const std::string& cause) {
    throw Refusal{node.begin, cause};
  }

  [[nodiscard]] int direction() const { return result_.step.sign(); }

  void readStart() {
    const Node* first = loop_.start;
    const Node& value =
        first == nullptr ? *loop_.variable : first->operands[first->is(Kind::Declare) ? 0 : 1];
    const std::optional<Polynomial> start = evaluator_.assumed(value);
    if (!start) refuse(first != nullptr ? *first : value, "the start of this loop is not affine");
    result_.start = symbols_.resolved(*start, outer_) - (loop_.stepsFirst ? 1 : 0);
  }

  Value readStep() {
    const bool wasSure = std::exchange(scope_.isSure, false);
    std::optional<Value> next = evaluator_.valueAfter(*loop_.step);
    scope_.isSure = wasSure;
    const Polynomial step = next ? symbols_.pinned(next->polynomial - counter_) : Polynomial();
    if (!step.isConstant() || step.isZero()) refuse(*loop_.step, stepIsNoConstant);
    result_.step = step.constant();
    return type_.kind == Type::Kind::Signed ? *next : Evaluator::confined(*next, type_);
  }

  /// With a step of one, `i != n` is `i < n` if it starts at or before `n`.
  std::optional<Condition> inequality(const Node& node) {
    const bool isBare = unconverted(node).is(Kind::Variable);
    if ((!isBare && !node.is(Kind::Binary, "!=")) || !result_.step.isUnit()) return std::nullopt;
    const std::optional<Value> a = evaluator_.exact(isBare ? node : node[0]);
    const std::optional<Value> b = isBare ? Value() : evaluator_.exact(node[1]);
    if (!a || !b) return std::nullopt;
    const Polynomial gap = b->polynomial - a->polynomial;
    const Polynomial slope = gap.coefficientOf(result_.counter);
    if (!slope.isConstant() || !slope.constant().isUnit()) return std::nullopt;
    const bool isBelow = slope.constant() * result_.step < 0;
    Condition condition = evaluator_.comparison(isBelow ? "<" : ">", *a, *b);
    condition.needs.push_back({isBelow ? gap : -gap});
    return condition;
  }

  Condition readCondition() {
    const Node& node = *loop_.condition;
    const std::optional<Condition> special = inequality(node);
    Condition condition = special ? *special : evaluator_.condition(node);
    if (!condition.isExact) refuse(node, "the bound of this loop is not affine");
    if (!endsForGood(condition.holds, result_.counter, direction()))
      refuse(node, "the condition of this loop does not bound its counter");
    return condition;
  }

  Evaluator& evaluator_;
  Symbols& symbols_;
  Scope& scope_;
  const CountedLoop& loop_;
  const Type type_;
  const Cases outer_;
  Polynomial counter_;
  Iterations result_;
};

} // namespace

CountedLoop countedLoop(Excerpt& excerpt, const Node& loop) {
  if (const Node* jump = jumpOutOf(loop[3], Kind::Break))
    throw Refusal{jump->begin, "a 'break' leaves this loop early"};
  CountedLoop result;
  Node condition = loop[1];
  Node body = withoutContinue(loop[3]);
  std::vector<const Node*> steps = commaParts(loop[2]);
  const auto step = std::ranges::find_if(
      steps, [&](const Node* part) { return stepsCounterOf(*part, condition); });
  if (step != steps.end()) {
    result.step = *step;
    if (std::any_of(step + 1, steps.end(),
                    [&](const Node* part) { return mentions(*part, (**step)[0].variable); }))
      throw Refusal{loop[2].begin, "the step of this loop uses the counter's next value"};
    steps.erase(step);
  } else if (std::optional<Node> decrement = takeDecrement(condition)) {
    result.step = &excerpt.keep(std::move(*decrement));
    result.stepsFirst = true;
  } else if (steps.empty() && !jumpsOut(loop[3]) && !body.operands.empty() &&
             stepsCounterOf(body.operands.back(), condition)) {
    result.step = &excerpt.keep(std::move(body.operands.back()));
    body.operands.pop_back();
  } else {
    throw Refusal{loop.begin, "this loop has no integer counter"};
  }
  for (const Node* part : steps) body.operands.push_back(*part);
  result.variable = &(*result.step)[0];
  result.condition = &excerpt.keep(std::move(condition));
  result.body = &excerpt.keep(std::move(body));
  const Variable* variable = result.variable->variable;
  if (const Node* write = findNode(
          *result.body, [&](const Node& part) { return targetVariable(part) == variable; }))
    throw Refusal{write->begin, "the loop's body changes its counter " + shown(variable->name)};
  if (isVolatile(result.variable->type) || variable->isThreadLocal ||
      (!variable->isHidden() && excerpt.hasUnknownCall))
    throw Refusal{loop.begin, "something else may change the counter " + shown(variable->name)};
  findStart(result, loop[0]);
  return result;
}

Iterations iterationsOf(Evaluator& evaluator, const CountedLoop& loop) {
  return Header(evaluator, loop).read();
}

} // namespace polyloom::c
