#include "extract/summary.hpp"

#include "extract/inductions.hpp"
#include "extract/rewrite.hpp"
#include "extract/rules.hpp"
#include "extract/summary_views.hpp"
#include "model/cost_constants.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostSummaryTrials = 24;
constexpr int mostTouches = 40'000;
/// The iterations that a loop is taken to have if the data decide.
constexpr int usualTrips = 8;

class Summariser {
public:
  Summariser(Evaluator& evaluator, const Expansion& expansion)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), symbols_(evaluator.symbols),
        state_(evaluator.state), expansion_(expansion), corners_(evaluator),
        views_(evaluator, corners_) {}

  Summary run() {
    const Tree& node = excerpt_.statements()[0];
    if (!node.is(Kind::For) && !node.is(Kind::Count)) throw Refusal{node.begin, "", Reason::Quiet};
    const CountedLoop loop = headOf(node);
    const bool hasPlainHead =
        node.is(Kind::Count) || (loop.before.empty() && loop.start != loop.variable &&
                                 commaParts(node[2]).size() == 1 && !loop.stepsFirst);
    if (!hasPlainHead || jumpOutOf(node.body(), Kind::Break) != nullptr)
      throw Refusal{node.begin, "", Reason::Quiet};
    result_.counter = loop.variable->variable;
    result_.ownsCounter = loop.ownsCounter;
    result_.iterations = iterationsIn(node, loop);
    for (const auto& entry : expansion_.hidden) giveName(entry.first);
    result_.effects = recorded([&] { statement(node.body()); });
    requireContiguity();
    return std::move(result_);
  }

private:
  Effect recorded(const std::function<void()>& work) {
    Effect sequence;
    std::vector<Effect>* outer = std::exchange(effects_, &sequence.parts);
    work();
    effects_ = outer;
    return sequence;
  }

  void jump(Effect::Kind kind) {
    effects_->push_back({.kind = kind});
    state_.domain.clear();
  }

  void statement(const Tree& node) {
    if (state_.domain.empty()) return;
    switch (node.kind) {
    case Kind::Empty: return;
    case Kind::Declare: return declaration(node);
    case Kind::If: return choice(node[0], [&](int k) { branchOf(node, k); });
    case Kind::Where: return masked(node);
    case Kind::For:
    case Kind::Count:
    case Kind::DoWhile: return loop(node);
    case Kind::Label: return call(node[0]);
    case Kind::Break: return jump(Effect::Kind::Break);
    case Kind::Continue: return jump(Effect::Kind::Continue);
    case Kind::Return: return jump(Effect::Kind::Return);
    case Kind::Goto:
      result_.exits.insert(static_cast<int>(node.value->small()));
      return jump(Effect::Kind::Stop);
    default: break;
    }
    if (node.is(Kind::Block) || node.is(Kind::Declarations) || node.is(Op::Comma))
      for (const Tree& part : node.operands) statement(part);
    else if (std::vector<Tree> steps = withoutInnerSteps(node); !steps.empty())
      for (Tree& step : steps) assignment(excerpt_.keep(std::move(step)));
    else
      assignment(node);
  }

  void branchOf(const Tree& node, int k) {
    if (k < count(node.operands)) statement(node[k]);
  }

  void masked(const Tree& node) {
    expression(node[0]);
    for (const int k : {1, 2})
      effects_->push_back(
          {.kind = Effect::Kind::Choice, .parts = {recorded([&] { statement(node[k]); }), {}}});
  }

  void call(const Tree& body) {
    const State before = state_;
    ++calls_;
    effects_->push_back(
        {.kind = Effect::Kind::Call, .parts = {recorded([&] { statement(body); })}});
    --calls_;
    if (!holds(body, Kind::Return)) return;
    state_ = before;
    evaluator_.forget(body);
  }

  void declaration(const Tree& node) {
    const Variable* variable = node.variable;
    if (variable->obstacle) throw Refusal{node.begin, variable->obstacle->cause};
    state_.bindings[variable] = {};
    if (node[0].is(Kind::Reference)) return associate(node);
    if (calls_ == 0 && variable->origin != nullptr && !declared_.contains(variable))
      result_.stackBytes += stackBytesOf(variable->type, excerpt_.build.language);
    declared_.insert(variable);
    for (const Tree& extent : Run(node.operands).subspan(1)) expression(extent);
    if (node[0].is(Kind::Empty) || variable->type.isArray() || variable->type.isRecord())
      return expression(node[0]);
    statement(excerpt_.keep(assignmentTree(variableTree(variable, node.begin), node[0])));
  }

  void associate(const Tree& node) {
    const Tree& argument = node[0][0];
    address(argument);
    if (views_.bind(node)) {
      const Tree& all = argument.type.isArray()
                            ? excerpt_.keep(elementTree(
                                  argument, std::vector<Tree>(argument.type.rank(), rangeTree())))
                            : argument;
      use(all, false);
      if (targetOf(node[0]) != nullptr) use(all, true);
    }
    if (const std::optional<Value> value =
            node.variable->type.isInteger() ? evaluator_.value(argument) : std::nullopt)
      state_.bindings[node.variable] = *value;
  }

  /// Gives an integer whose value is not known a symbol, so that its uses can be compared.
  void giveName(const Variable* variable) {
    if (variable->type.isInteger() && !variable->isAliased)
      state_.bindings[variable] = Value{Polynomial::of(dataSymbol(variable->type.number))};
  }

  int dataSymbol(const Type& type) {
    const int symbol = symbols_.add(
        {.kind = Symbol::Kind::Counter, .type = type, .level = count(state_.counters)});
    data_.insert(symbol);
    return symbol;
  }

  [[nodiscard]] bool dependsOnData(const Cases& cases) const {
    return std::ranges::any_of(symbolsIn(cases), [this](int v) { return data_.contains(v); });
  }

  void assignment(const Tree& node) {
    // Within an expression the order is open, so what it changes is unknown all through it.
    if (!node.is(Kind::Assign)) evaluator_.forget(node);
    for (const Tree& operand : node.operands) evaluator_.forget(operand);
    if (!node.is(Kind::Assign) || !Evaluator::isTracked(node[0])) return expression(node);
    const Variable* variable = node[0].variable;
    State::Binding next;
    if (variable->type.isPointer())
      next = targetAfter(node);
    else if (std::optional<Value> value = evaluator_.valueAfter(node))
      next = std::move(*value);
    expression(node);
    state_.bindings[variable] = next;
    if (std::holds_alternative<std::monostate>(next)) giveName(variable);
  }

  /// A pointer whose target is not known does no harm until it is followed.
  State::Binding targetAfter(const Tree& node) try {
    Place target = evaluator_.pointer(node[node.op == Op::Assign ? 1 : 0]);
    if (node.op != Op::Assign)
      target =
          evaluator_.moved(std::move(target),
                           isIncrement(node.op) ? excerpt_.keep(excerpt_.build.number(1)) : node[1],
                           arithmeticOf(node.op) == Op::Add ? 1 : -1);
    if (!target.steps.empty()) target.steps.back().isConfined = false;
    return target;
  } catch (const Refusal&) {
    return {};
  }

  void expression(const Tree& node) {
    if (node.is(Kind::Named) || node.isInquiry()) return;
    if (node.is(Kind::Opaque) && node.value) return;
    if (!node.isExpression() && !node.is(Kind::Empty))
      throw Refusal{node.begin, node.text, node.reason};
    if (node.is(Op::AddressOf)) return address(node[0]);
    if (node.isPlace()) {
      address(node);
      return use(node, false);
    }
    if (node.is(Kind::Assign)) return store(node);
    if (node.isConditional() && excerpt_.rules.skipsOperands)
      return choice(node[0], [&](int k) {
        if (node.is(Kind::Select) || node.is(Op::And) == (k == 1))
          expression(node[node.is(Kind::Select) ? k : 1]);
      });
    if (node.is(Kind::Call)) addWork(node.intrinsic > Intrinsic::Absolute ? cost::call : 1);
    if (node.is(Kind::Binary) && !node.type.isInteger())
      addWork(isDivision(node.op) ? cost::division : 1);
    for (const Tree& operand : node.operands) expression(operand);
  }

  void store(const Tree& node) {
    if (!node[0].isPlace() || (node.mayAllocate && rankOf(node[1]) > 0))
      throw Refusal{node.begin, "", Reason::Quiet};
    for (const Tree& value : Run(node.operands).subspan(1)) expression(value);
    address(node[0]);
    if (node.op != Op::Assign) use(node[0], false);
    use(node[0], true);
    addWork(1);
  }

  /// Makes the reads that finding the place `node` takes.
  void address(const Tree& node) {
    if (!node.isPlace()) return expression(node);
    if (node.is(Kind::Variable)) return;
    const Tree& base = node[0];
    node.is(Kind::Member) || base.isArrayPlace() ? address(base) : expression(base);
    if (node.is(Kind::Element)) expression(node[1]);
  }

  /// Reads or writes each element of the place `node`.
  void use(const Tree& node, bool writes) {
    const Variable* owner = ownerOf(node);
    if (node.isArrayPlace() ||
        (excerpt_.declares(owner) && !views_.has(owner) && !expansion_.hidden.contains(owner)))
      return;
    for (const Tree* part = &node; part->is(Kind::Element) || part->is(Kind::Member);
         part = part->operands.data())
      if (part->is(Kind::Element) && (*part)[1].is(Kind::Range))
        return useSection(node, *part, writes);
    // A pointer in memory is only read, and following it has the checks that this needs.
    if (node.type.isPointer() && !node.is(Kind::Variable) && !writes) return;
    Touch touch{
        evaluator_.place(node), node.type.number, &wholeArrayOf(node), node.begin, state_.domain,
        state_.isSure,          writes,           node.mayOverrun};
    touch.reach = touch.place;
    if (!views_.resolve(touch)) return;
    const Variable* root = touch.place.root;
    if (excerpt_.declares(root) && !expansion_.hidden.contains(root)) return;
    if (root == result_.counter && !writes) return;
    if (!node.type.isNumber() && !(node.type.isPointer() && node.is(Kind::Variable)))
      throw Refusal{node.begin, "", Reason::Quiet};
    if (count(result_.touches) == mostTouches) throw OutOfBudget();
    effects_->push_back({.kind = Effect::Kind::Touch, .touch = count(result_.touches)});
    result_.touches.push_back(std::move(touch));
  }

  /// `part` of `node` is an Element whose subscript is a Range.
  void useSection(const Tree& node, const Tree& part, bool writes) {
    const Tree& range = part[1];
    Extent extent = views_.extentOf(wholeArrayOf(part), part[0].type.rank() - 1);
    if (!range[0].is(Kind::Empty)) extent.lower = evaluator_.assumed(range[0]);
    if (!range[1].is(Kind::Empty)) extent.upper = evaluator_.assumed(range[1]);
    const std::optional<Polynomial> stride =
        range[2].is(Kind::Empty) ? Polynomial(Int(1)) : evaluator_.assumed(range[2]);
    const Int step = stride && stride->isConstant() ? stride->constant() : 0;
    if (step.sign() < 0) std::swap(extent.lower, extent.upper);
    if (step.isZero()) extent = {};

    const State before = state_;
    const Variable* counter = excerpt_.newVariable("element", {symbols_.wide});
    state_.counters.push_back(counter);
    const int symbol = dataSymbol(symbols_.wide);
    symbols_[symbol].least = extent.lower;
    symbols_[symbol].greatest = extent.upper;
    state_.bindings[counter] = Value{Polynomial::of(symbol)};
    Tree element = node;
    Tree* copy = &element;
    for (const Tree* own = &node; own != &part; own = own->operands.data())
      copy = copy->operands.data();
    copy->operands[1] = variableTree(counter, node.begin);
    const Polynomial weight = std::exchange(weight_, weight_ * likelyTrips(extent.length(), step));
    addWork(1);
    Effect body = recorded([&] { use(excerpt_.keep(std::move(element)), writes); });
    effects_->push_back({.kind = Effect::Kind::Loop,
                         .parts = {std::move(body)},
                         .level = count(state_.counters),
                         .counter = extent.length() && step.isUnit() ? symbol : -1,
                         .step = 1});
    weight_ = weight;
    state_ = before;
  }

  static bool hasUnknownEffects(const Tree& branch) {
    if (branch.is(Kind::If)) return false;
    return (branch.is(Kind::Opaque) && !branch.value) || branch.is(Kind::Goto) ||
           std::ranges::any_of(branch.operands, hasUnknownEffects);
  }

  /// Has the guard ensure that the If around `test` never takes a branch that cannot run on
  /// threads. A branch that ends the program may depend on the counters. Any other must be
  /// switched off as a whole, as a trace is.
  bool rulesOut(const Tree& test, const Condition& condition, int k) {
    const Tree* node = test.parent;
    if (!condition.isExact || node == nullptr || !node->is(Kind::If) ||
        k >= count(node->operands) || !hasUnknownEffects((*node)[k]) || loopDepth((*node)[k]) > 0)
      return false;
    const Cases& when = k == 1 ? condition.holds : condition.fails;
    const auto varies = [this](int v) { return symbols_[v].level > 0; };
    if (dependsOnData(when) ||
        (!(*node)[k].is(Kind::Goto) && std::ranges::any_of(symbolsIn(when), varies)))
      return false;
    return evaluator_.assumptions.assume({{Polynomial(Int(-1)), when}}, state_.domain);
  }

  /// `branch` follows the code for 1, where `test` holds, and for 2.
  void choice(const Tree& test, const std::function<void(int)>& branch) {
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
  void join(const State& before, const std::vector<State>& ends, bool mayJump) {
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

  static bool isSameBinding(const State::Binding& a, const State::Binding& b) {
    if (a.index() != b.index()) return false;
    if (const Place* place = std::get_if<Place>(&a)) return *place == std::get<Place>(b);
    const Value* value = std::get_if<Value>(&a);
    return value != nullptr && value->polynomial == std::get<Value>(b).polynomial &&
           value->needs.size() == std::get<Value>(b).needs.size();
  }

  /// The parts of the head of `node`. Its body is left out, since it may hold jumps.
  CountedLoop headOf(const Tree& node) {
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

  Iterations iterationsIn(const Tree& node, CountedLoop loop) {
    const Tree* steps = loop.body;
    loop.body = steps->operands.empty()
                    ? &node.body()
                    : &excerpt_.keep(blockTree({node.body(), *steps}, node.begin));
    return iterationsOf(evaluator_, loop);
  }

  /// Names the integers that keep unknown values while `node` runs.
  void nameInvariants(const Tree& node) {
    const std::vector<const Variable*> written = variablesWrittenIn(node);
    forEachTree(node, [&](const Tree& part) {
      const auto bound =
          part.is(Kind::Variable) ? state_.bindings.find(part.variable) : state_.bindings.end();
      if (bound != state_.bindings.end() && std::holds_alternative<std::monostate>(bound->second) &&
          !contains(written, part.variable))
        giveName(part.variable);
    });
  }

  void loop(const Tree& node) {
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
        inductions.emplace(evaluator_,
                           head.body->operands.empty()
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

  void affineLoop(const Tree& node, const CountedLoop& head, const Iterations& iterations,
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
    weight_ =
        weight * likelyTrips(Extent{counter.least, counter.greatest}.length(), iterations.step);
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
  void afterAnyIteration(const Tree& node, const State& outside, const CountedLoop& head,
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
  void tryOut(const std::function<void()>& work) {
    const std::size_t touches = result_.touches.size();
    const Polynomial before = result_.work;
    recorded(work);
    result_.touches.resize(touches);
    result_.work = before;
  }

  void irregularLoop(const Tree& node) {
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
  Polynomial likelyTrips(const std::optional<Polynomial>& length, const Int& step) {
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

  void addWork(int operations) { result_.work = result_.work + Int(operations) * weight_; }

  void requireContiguity() {
    for (const Tree* array : views_.contiguous()) {
      const Place place = evaluator_.place(*array);
      if (std::ranges::any_of(result_.touches, [&](const Touch& touch) {
            return touch.writes && touch.place.root == place.root;
          }))
        addOnce(excerpt_.conditions, symbols_.vocabulary.intrinsic("is_contiguous") + "(" +
                                         evaluator_.textOf(place) + ")");
    }
  }

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  Symbols& symbols_;
  State& state_;
  const Expansion& expansion_;
  Corners corners_;
  Views views_;
  Summary result_;
  /// Where the next effects go.
  std::vector<Effect>* effects_ = nullptr;
  /// The symbols for values that depend on data.
  std::set<int> data_;
  std::set<const Variable*> declared_;
  /// How often the current point is reached in one iteration, roughly.
  Polynomial weight_{Int(1)};
  int calls_ = 0;
  int trials_ = 0;
};

} // namespace

Summary summarise(Evaluator& evaluator, const Expansion& expansion) {
  return Summariser(evaluator, expansion).run();
}

} // namespace polyloom::extract
