#include "extract/summariser.hpp"

#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostSummaryTrials = 24;
/// The iterations that a loop is taken to have if the data decide.
constexpr int usualTrips = 8;

} // namespace

bool Summariser::hasUnknownEffects(const Tree& branch) {
  if (branch.is(Kind::If)) return false;
  return (branch.is(Kind::Opaque) && !branch.value) || branch.is(Kind::Goto) ||
         std::ranges::any_of(branch.operands, hasUnknownEffects);
}

/// Has the guard ensure that the If around `test` never takes a branch that cannot run on
/// threads. A branch that ends the program may depend on the counters. Any other must be
/// switched off as a whole, as a trace is.
bool Summariser::rulesOut(const Tree& test, const Condition& condition, int k) {
  const Tree* node = test.parent;
  if (!condition.isExact || node == nullptr || !node->is(Kind::If) || k >= count(node->operands) ||
      !hasUnknownEffects((*node)[k]) || loopDepth((*node)[k]) > 0)
    return false;
  const Cases& when = k == 1 ? condition.holds : condition.fails;
  const auto varies = [this](int v) { return symbols_[v].level > 0; };
  if (dependsOnData(when) ||
      (!(*node)[k].is(Kind::Goto) && std::ranges::any_of(symbolsIn(when), varies)))
    return false;
  return evaluator_.assumptions.assume({{Polynomial(Int(-1)), when}}, state_.domain);
}

/// `branch` follows the code for 1, where `test` holds, and for 2.
void Summariser::choice(const Tree& test, const std::function<void(int)>& branch) {
  evaluator_.forget(test);
  expression(test);
  Condition condition = evaluator_.decided(test);
  if (!condition.isExact && test.parent != nullptr && test.parent->is(Kind::If))
    if (Condition early = evaluator_.decidedEarly(test);
        early.isExact && cutsCleanly(symbols_, early, state_.domain))
      condition = std::move(early);
  const State before = state_;
  Effect both{.kind = Effect::Kind::Choice};
  std::vector<State> ends;
  const std::size_t exits = result_.exits.size();
  bool mayJump = false;
  for (const int k : {1, 2}) {
    state_ = before;
    const bool isRuledOut = rulesOut(test, condition, k);
    evaluator_.enter(condition, k == 1);
    state_.isSure = state_.isSure && !dependsOnData(condition.holds);
    const State entry = state_;
    both.parts.push_back(recorded(
        [&] { isRuledOut || state_.domain.empty() ? jump(Effect::Kind::Stop) : branch(k); }));
    if (condition.isExact)
      both.parts.back().slacks = (k == 1 ? condition : negation(symbols_, condition)).slacks;
    if (!state_.domain.empty()) ends.push_back(state_);
    mayJump = mayJump || state_.domain != entry.domain || state_.isSure != entry.isSure;
  }
  effects_->push_back(std::move(both));
  join(before, ends, mayJump);
  // Another build may leave an assertion out.
  if (result_.exits.size() == exits || ends.empty()) return;
  state_.domain = before.domain;
  state_.isSure = false;
}

/// Goes on where the branches of a choice meet.
void Summariser::join(const State& before, const std::vector<State>& ends, bool mayJump) {
  if (ends.empty()) return state_.domain.clear();
  state_ = ends[0];
  if (ends.size() == 1) return;
  state_.domain = before.domain;
  state_.isSure = before.isSure && !mayJump;
  for (const auto& entry : ends[1].bindings) state_.bindings.try_emplace(entry.first);
  for (auto& [variable, binding] : state_.bindings) {
    const auto other = ends[1].bindings.find(variable);
    if (other == ends[1].bindings.end() || !isSameBinding(binding, other->second)) binding = {};
  }
}

bool Summariser::isSameBinding(const State::Binding& a, const State::Binding& b) {
  if (a.index() != b.index()) return false;
  if (const Place* place = std::get_if<Place>(&a)) return *place == std::get<Place>(b);
  const Value* value = std::get_if<Value>(&a);
  return value != nullptr && value->polynomial == std::get<Value>(b).polynomial &&
         value->needs.size() == std::get<Value>(b).needs.size();
}

/// The parts of the head of `node`. Its body is left out, since it may hold jumps.
CountedLoop Summariser::headOf(const Tree& node) {
  Tree head{.kind = node.kind, .begin = node.begin};
  head.operands.assign(node.operands.begin(), node.operands.end() - 1);
  head.operands.push_back(blockTree({}, node.begin));
  CountedLoop loop = countedLoop(excerpt_, excerpt_.keep(std::move(head)));
  const Variable* variable = loop.variable->variable;
  if (variable->isAliased || views_.has(variable) ||
      contains(variablesWrittenIn(node.body()), variable))
    throw Refusal{node.begin, "something else may change the counter " + shown(variable->name),
                  Reason::Counter};
  return loop;
}

Iterations Summariser::iterationsIn(const Tree& node, CountedLoop loop) {
  const Tree* steps = loop.body;
  loop.body = steps->operands.empty()
                  ? &node.body()
                  : &excerpt_.keep(blockTree({node.body(), *steps}, node.begin));
  return iterationsOf(evaluator_, loop);
}

/// Names the integers that keep unknown values while `node` runs.
void Summariser::nameInvariants(const Tree& node) {
  const std::vector<const Variable*> written = variablesWrittenIn(node);
  forEachTree(node, [&](const Tree& part) {
    const auto bound =
        part.is(Kind::Variable) ? state_.bindings.find(part.variable) : state_.bindings.end();
    if (bound != state_.bindings.end() && std::holds_alternative<std::monostate>(bound->second) &&
        !contains(written, part.variable))
      giveName(part.variable);
  });
}

void Summariser::loop(const Tree& node) {
  nameInvariants(node);
  if (node.is(Kind::Count))
    for (const int k : {1, 2, 3}) expression(node[k]);
  const State before = state_;
  const std::size_t effects = effects_->size();
  const std::vector<Assumptions::Clause> assumed = evaluator_.assumptions.clauses;
  CountedLoop head;
  std::optional<Inductions> inductions;
  std::optional<Iterations> iterations;
  State outside;
  if (!node.is(Kind::DoWhile)) try {
      head = headOf(node);
      for (const Tree* part : head.before) statement(*part);
      if (node.is(Kind::For)) expression(*head.start);
      use(*head.variable, true);
      outside = state_;
      inductions.emplace(evaluator_, head.body->operands.empty()
                                         ? node.body()
                                         : excerpt_.keep(blockTree({node.body(), *head.body}, 0)));
      iterations = iterationsIn(node, head);
    } catch (const Refusal&) {
      state_ = before;
      effects_->resize(effects);
      evaluator_.assumptions.clauses = assumed;
    }
  iterations ? affineLoop(node, head, *iterations, *inductions, outside) : irregularLoop(node);
}

void Summariser::affineLoop(const Tree& node, const CountedLoop& head, const Iterations& iterations,
                            Inductions& inductions, const State& outside) {
  const Symbol& counter = symbols_[iterations.counter];
  const bool breaks = jumpOutOf(node.body(), Kind::Break) != nullptr;
  const bool mayJump = jumpsOut(node.body()) || holds(node.body(), Kind::Return);
  state_.isSure = state_.isSure && !mayJump && !dependsOnData(iterations.domain);
  const auto iteration = [&] {
    statement(node.body());
    if (!mayJump) statement(*head.body);
  };
  if (!inductions.isEmpty() && (mayJump || ++trials_ > mostSummaryTrials)) inductions.clear();
  if (!inductions.isEmpty()) inductions.findAmounts([&] { tryOut(iteration); });
  const State start = state_;
  inductions.enter(iterations);
  const Polynomial weight = weight_;
  weight_ = weight * likelyTrips(Extent{counter.least, counter.greatest}.length(), iterations.step);
  const Effect test = recorded([&] { afterAnyIteration(node, outside, head, mayJump); });
  Effect body = recorded(iteration);
  weight_ = weight;
  const bool isDense = iterations.limits.size() == 1 && !breaks;
  append(*effects_, test.parts);
  effects_->push_back({.kind = Effect::Kind::Loop,
                       .parts = {std::move(body)},
                       .level = count(start.counters),
                       .counter = isDense ? iterations.counter : -1,
                       .step = iterations.step});
  state_ = outside;
  evaluator_.forget(node);
  state_.isSure = outside.isSure && !holds(node.body(), Kind::Return);
  const std::optional<Polynomial> trips =
      inductions.isEmpty() ? std::nullopt : tripCount(symbols_, iterations);
  if (trips) inductions.leave(*trips);
}

/// The uses of memory in the test of an affine For, and in its further steps if a jump may lead
/// to those. They count as made before the loop, with any values of its variables.
void Summariser::afterAnyIteration(const Tree& node, const State& outside, const CountedLoop& head,
                                   bool mayJump) {
  if (!node.is(Kind::For)) return;
  const State inside = std::exchange(state_, outside);
  evaluator_.forget(node);
  expression(node[1]);
  state_.isSure = false;
  if (mayJump)
    effects_->push_back(
        {.kind = Effect::Kind::Choice, .parts = {recorded([&] { statement(*head.body); }), {}}});
  state_ = inside;
}

/// Runs `work` only for what it does to the evaluator's state.
void Summariser::tryOut(const std::function<void()>& work) {
  const std::size_t touches = result_.touches.size();
  const Polynomial before = result_.work;
  recorded(work);
  result_.touches.resize(touches);
  result_.work = before;
}

void Summariser::irregularLoop(const Tree& node) {
  if (node.is(Kind::For)) statement(node[0]);
  if (node.is(Kind::Count) && node[0].is(Kind::Variable)) use(node[0], true);
  const State outside = state_;
  evaluator_.forget(node.is(Kind::For) ? excerpt_.keep(blockTree({node[1], node[2], node[3]}, 0))
                                       : node);
  const State unknown = state_;
  state_.counters.push_back(excerpt_.newVariable("turn", {symbols_.wide}));
  state_.isSure = false;
  const State start = state_;
  const Polynomial weight = std::exchange(weight_, weight_ * likelyTrips(std::nullopt, 1));
  if (node.is(Kind::Count)) giveName(node[0].variable);
  if (node.is(Kind::For)) assignment(node[1]);
  Effect body = recorded([&] { statement(node.body()); });
  const bool continues = jumpOutOf(node.body(), Kind::Continue) != nullptr;
  if (continues || state_.domain.empty()) state_ = start;
  Effect last = recorded([&] {
    if (!node.is(Kind::Count)) statement(node[node.is(Kind::For) ? 2 : 1]);
  });
  // After a Continue, the step cannot count on what the rest of the body stores.
  body.parts.insert(continues ? body.parts.begin() : body.parts.end(),
                    {.kind = Effect::Kind::Choice, .parts = {std::move(last), {}}});
  effects_->push_back(
      {.kind = Effect::Kind::Loop, .parts = {std::move(body)}, .level = count(start.counters)});
  weight_ = weight;
  state_ = unknown;
  state_.isSure = outside.isSure && !holds(node, Kind::Return);
}

/// The iterations of a loop over `length` values, in the parameters alone.
Polynomial Summariser::likelyTrips(const std::optional<Polynomial>& length, const Int& step) {
  constexpr int mostTerms = 3;
  Corners::Conditions unused;
  const std::optional<Polynomial> most =
      length ? corners_.bound(*length, 1, 0, unused) : std::nullopt;
  result_.isUneven = result_.isUneven || !most || most != length;
  if (most && most->isConstant() && !step.isZero())
    return Polynomial(std::max(Int(1), floorDiv(most->constant(), abs(step))));
  if (!most || count(most->terms()) > mostTerms || abs(step) > usualTrips)
    return Polynomial(Int(usualTrips));
  return *most - most->constant();
}

} // namespace polyloom::extract
