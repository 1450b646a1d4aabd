#include "extract/loops.hpp"

#include "extract/rewrite.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

const Variable* targetVariable(const Tree& node) {
  if (node.is(Kind::Declare)) return node.variable;
  return targetOf(node) != nullptr ? node[0].variable : nullptr;
}

bool stepsCounterOf(const Tree& step, const Tree& condition) {
  return step.is(Kind::Assign) && step[0].is(Kind::Variable) && step[0].type.isInteger() &&
         mentions(condition, step[0].variable);
}

/// Takes the `n--` out of a condition such as `n--` or `n-- > 0`.
std::optional<Tree> takeDecrement(Tree& condition) {
  Tree* part = condition.is(Op::Greater) || condition.is(Op::NotEqual) ? condition.operands.data()
                                                                       : &condition;
  while (part->is(Kind::Convert) && part->op != Op::Cast) part = part->operands.data();
  if (part->op != Op::PostDecrement || !stepsCounterOf(*part, condition)) return std::nullopt;
  return std::exchange(*part, Tree((*part)[0]));
}

/// Whether `a; b` does the same as `b; a`, where `a` only sets `variable`.
bool commutes(const Tree& a, const Tree& b, const Variable* variable) {
  const auto isRead = [&a](const Variable* written) { return mentions(a, written); };
  const auto isWild = [](const Tree& part) {
    return part.is(Kind::Call) ||
           (part.is(Kind::Assign) && (part[0].variable == nullptr || part[0].variable->isAliased));
  };
  return !mentions(b, variable) && std::ranges::none_of(variablesWrittenIn(b), isRead) &&
         findTree(b, isWild) == nullptr;
}

void findStart(CountedLoop& loop, const Tree& clause) {
  const Variable* variable = loop.variable->variable;
  loop.before = commaParts(clause);
  const auto start = std::ranges::find(loop.before, variable,
                                       [](const Tree* part) { return targetVariable(*part); });
  if (start == loop.before.end() || !((*start)->is(Kind::Declare) || (*start)->is(Op::Assign)) ||
      !std::all_of(start + 1, loop.before.end(),
                   [&](const Tree* part) { return commutes(**start, *part, variable); }))
    return;
  loop.ownsCounter = (*start)->is(Kind::Declare);
  loop.start = &(**start)[loop.ownsCounter ? 0 : 1];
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

/// Reads the head of a loop.
class LoopHead {
public:
  LoopHead(Evaluator& evaluator, const CountedLoop& loop)
      : evaluator_(evaluator), symbols_(evaluator.symbols), state_(evaluator.state), loop_(loop),
        type_(loop.variable->type.number), outer_(state_.domain) {}

  Iterations read() {
    const Variable* variable = loop_.variable->variable;
    result_.start = affine(*loop_.start, "start") - (loop_.stepsFirst ? 1 : 0);
    // A Count computes its last value and its step before the body can change anything.
    const Polynomial last = loop_.last != nullptr ? affine(*loop_.last, "bound") : Polynomial();
    if (loop_.stride != nullptr) setStep(evaluator_.assumed(*loop_.stride), *loop_.stride);
    evaluator_.forget(*loop_.body);
    result_.counter = symbols_.add({.kind = Symbol::Kind::Counter,
                                    .type = type_,
                                    .level = count(state_.counters) + 1,
                                    .name = loop_.variable->text});
    counter_ = Polynomial::of(result_.counter);
    state_.counters.push_back(variable);
    state_.bindings[variable] = Value{counter_};
    loop_.last != nullptr ? countTo(last) : runWhileTrue();
    state_.domain = result_.domain;
    return result_;
  }

private:
  [[nodiscard]] int direction() const { return result_.step.sign(); }

  Polynomial affine(const Tree& node, const std::string& role) {
    std::optional<Polynomial> value = evaluator_.assumed(node);
    if (value) value = symbols_.resolved(*value, outer_);
    if (!value || !symbols_.piecesOf(*value, outer_))
      throw Refusal{node.begin, "the " + role + " of this loop is not affine", Reason::Bounds};
    return *value;
  }

  void setStep(const std::optional<Polynomial>& amount, const Tree& node) {
    const Polynomial step =
        symbols_.pinned(symbols_.resolved(amount.value_or(Polynomial()), outer_));
    if (!step.isConstant() || step.isZero()) throw stepRefusal(node);
    result_.step = step.constant();
  }

  void countTo(const Polynomial& last) {
    const Condition runs =
        compared(symbols_, direction() > 0 ? Op::LessEqual : Op::GreaterEqual, counter_, last);
    const int offset = loop_.variable->begin;
    if (!runs.isExact)
      throw Refusal{offset, "the bounds of this loop have too many cases", Reason::TooLarge};
    findIterations(symbols_, result_, outer_, runs, offset);
  }

  void runWhileTrue() {
    const Variable* variable = loop_.variable->variable;
    const Value next = readStep();
    if (loop_.stepsFirst) state_.bindings[variable] = Value{counter_ + 1};
    const Condition condition = readCondition();
    state_.bindings[variable] = Value{counter_};
    findIterations(symbols_, result_, outer_, condition, loop_.condition->begin);
    // With `n-- > 0` the last step wraps around, after the last test.
    const std::vector<Need> stepNeeds = loop_.stepsFirst ? std::vector<Need>() : next.needs;
    Cases tested = result_.domain;
    append(tested, result_.exit);
    if (!evaluator_.assumptions.assume(condition.needs, tested) ||
        !evaluator_.assumptions.assume(stepNeeds, result_.domain))
      throw Refusal{loop_.condition->begin, "the counter or the bound of this loop wraps around",
                    Reason::WrapAround};
  }

  Value readStep() {
    const bool wasSure = std::exchange(state_.isSure, false);
    std::optional<Value> next = evaluator_.valueAfter(*loop_.step);
    state_.isSure = wasSure;
    setStep(next ? std::optional(next->polynomial - counter_) : std::nullopt, *loop_.step);
    return type_.kind == Type::Kind::Signed ? *next : Evaluator::confined(*next, type_);
  }

  /// With a step of one, `i != n` is `i < n` if it starts at or before `n`.
  std::optional<Condition> inequality(const Tree& node) {
    const bool isBare = unconverted(node).is(Kind::Variable);
    if ((!isBare && !node.is(Op::NotEqual)) || !result_.step.isUnit()) return std::nullopt;
    const std::optional<Value> a = evaluator_.exact(isBare ? node : node[0]);
    const std::optional<Value> b = isBare ? Value() : evaluator_.exact(node[1]);
    if (!a || !b) return std::nullopt;
    const Polynomial gap = b->polynomial - a->polynomial;
    const Polynomial slope = gap.coefficientOf(result_.counter);
    if (!slope.isConstant() || !slope.constant().isUnit()) return std::nullopt;
    const bool isBelow = slope.constant() * result_.step < 0;
    Condition condition = evaluator_.comparison(isBelow ? Op::Less : Op::Greater, *a, *b);
    condition.needs.push_back({isBelow ? gap : -gap});
    return condition;
  }

  Condition readCondition() {
    const Tree& node = *loop_.condition;
    const std::optional<Condition> special = inequality(node);
    Condition condition = special ? *special : evaluator_.condition(node);
    if (!condition.isExact)
      throw Refusal{node.begin, "the bound of this loop is not affine", Reason::Bounds};
    if (!endsForGood(condition.holds, result_.counter, direction()))
      throw Refusal{node.begin, "the condition of this loop does not bound its counter",
                    Reason::Bounds};
    return condition;
  }

  Evaluator& evaluator_;
  Symbols& symbols_;
  State& state_;
  const CountedLoop& loop_;
  const Type type_;
  const Cases outer_;
  Polynomial counter_;
  Iterations result_;
};

CountedLoop partsOfFor(Excerpt& excerpt, const Tree& loop) {
  CountedLoop result;
  Tree condition = loop[1];
  Tree body = withoutContinue(loop[3]);
  std::vector<const Tree*> steps = commaParts(loop[2]);
  const auto step = std::ranges::find_if(
      steps, [&](const Tree* part) { return stepsCounterOf(*part, condition); });
  if (step != steps.end()) {
    result.step = *step;
    if (std::any_of(step + 1, steps.end(),
                    [&](const Tree* part) { return mentions(*part, (**step)[0].variable); }))
      throw Refusal{loop[2].begin, "the step of this loop uses the counter's next value",
                    Reason::Counter};
    steps.erase(step);
  } else if (std::optional<Tree> decrement = takeDecrement(condition)) {
    result.step = &excerpt.keep(std::move(*decrement));
    result.stepsFirst = true;
  } else if (steps.empty() && !jumpsOut(loop[3]) && !body.operands.empty() &&
             stepsCounterOf(body.operands.back(), condition)) {
    result.step = &excerpt.keep(std::move(body.operands.back()));
    body.operands.pop_back();
  } else {
    throw Refusal{loop.begin, "this loop has no integer counter", Reason::Bounds};
  }
  for (const Tree* part : steps) body.operands.push_back(*part);
  result.variable = &(*result.step)[0];
  result.condition = &excerpt.keep(std::move(condition));
  result.body = &excerpt.keep(std::move(body));
  result.start = result.variable;
  findStart(result, loop[0]);
  return result;
}

CountedLoop partsOfCount(Excerpt& excerpt, const Tree& loop) {
  return {.variable = loop[0].is(Kind::Variable)
                          ? &loop[0]
                          : &excerpt.keep(variableTree(loop[0].variable, loop.begin)),
          .ownsCounter = loop[0].is(Kind::Declare),
          .start = &loop[1],
          .last = &loop[2],
          .stride = &loop[3],
          .body = &excerpt.keep(withoutContinue(loop.body()))};
}

} // namespace

Refusal stepRefusal(const Tree& step) {
  return {step.begin, "the step of this loop is not a constant", Reason::Step};
}

CountedLoop countedLoop(Excerpt& excerpt, const Tree& loop) {
  if (const Tree* jump = jumpOutOf(loop.body(), Kind::Break))
    throw Refusal{jump->begin, jump->text + " leaves this loop early", Reason::Jump};
  CountedLoop result =
      loop.is(Kind::Count) ? partsOfCount(excerpt, loop) : partsOfFor(excerpt, loop);
  const Variable* variable = result.variable->variable;
  if (const Tree* write = findTree(
          *result.body, [&](const Tree& part) { return targetVariable(part) == variable; }))
    throw Refusal{write->begin, "the loop's body changes its counter " + shown(variable->name),
                  Reason::Counter};
  if (result.variable->type.isVolatile || variable->isThreadLocal || variable->isMovable ||
      ((variable->isAliased || variable->isShared) && excerpt.hasUnknownCall))
    throw Refusal{loop.begin, "something else may change the counter " + shown(variable->name),
                  Reason::Counter};
  return result;
}

Iterations iterationsOf(Evaluator& evaluator, const CountedLoop& loop) {
  return LoopHead(evaluator, loop).read();
}

} // namespace polyloom::extract
