#include "extract/summariser.hpp"

#include "extract/rewrite.hpp"
#include "extract/rules.hpp"
#include "model/cost_constants.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostTouches = 40'000;

} // namespace

Summary Summariser::run() {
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
  result_.effects = recorded([&] {
    if (!node.body().is(Kind::Block)) return statement(node.body());
    for (const Tree& part : node.body().operands) {
      result_.parts.push_back({count(result_.touches), result_.work});
      statement(part);
    }
  });
  requireContiguity();
  return std::move(result_);
}

Effect Summariser::recorded(const std::function<void()>& work) {
  Effect sequence;
  std::vector<Effect>* outer = std::exchange(effects_, &sequence.parts);
  work();
  effects_ = outer;
  return sequence;
}

void Summariser::jump(Effect::Kind kind) {
  effects_->push_back({.kind = kind});
  state_.domain.clear();
}

void Summariser::statement(const Tree& node) {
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

void Summariser::branchOf(const Tree& node, int k) {
  if (k < count(node.operands)) statement(node[k]);
}

void Summariser::masked(const Tree& node) {
  expression(node[0]);
  for (const int k : {1, 2})
    effects_->push_back(
        {.kind = Effect::Kind::Choice, .parts = {recorded([&] { statement(node[k]); }), {}}});
}

void Summariser::call(const Tree& body) {
  const State before = state_;
  ++calls_;
  effects_->push_back({.kind = Effect::Kind::Call, .parts = {recorded([&] { statement(body); })}});
  --calls_;
  if (!holds(body, Kind::Return)) return;
  state_ = before;
  evaluator_.forget(body);
}

void Summariser::declaration(const Tree& node) {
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

void Summariser::associate(const Tree& node) {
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
void Summariser::giveName(const Variable* variable) {
  if (variable->type.isInteger() && !variable->isAliased)
    state_.bindings[variable] = Value{Polynomial::of(dataSymbol(variable->type.number))};
}

int Summariser::dataSymbol(const Type& type) {
  const int symbol =
      symbols_.add({.kind = Symbol::Kind::Counter, .type = type, .level = count(state_.counters)});
  data_.insert(symbol);
  return symbol;
}

bool Summariser::dependsOnData(const Cases& cases) const {
  return std::ranges::any_of(symbolsIn(cases), [this](int v) { return data_.contains(v); });
}

void Summariser::assignment(const Tree& node) {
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
State::Binding Summariser::targetAfter(const Tree& node) try {
  Place target = evaluator_.pointer(node[node.op == Op::Assign ? 1 : 0]);
  if (node.op != Op::Assign)
    target = evaluator_.moved(
        std::move(target), isIncrement(node.op) ? excerpt_.keep(excerpt_.build.number(1)) : node[1],
        arithmeticOf(node.op) == Op::Add ? 1 : -1);
  if (!target.steps.empty()) target.steps.back().isConfined = false;
  return target;
} catch (const Refusal&) {
  return {};
}

void Summariser::expression(const Tree& node) {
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

void Summariser::store(const Tree& node) {
  if (!node[0].isPlace() || (node.mayAllocate && rankOf(node[1]) > 0))
    throw Refusal{node.begin, "", Reason::Quiet};
  for (const Tree& value : Run(node.operands).subspan(1)) expression(value);
  address(node[0]);
  if (node.op != Op::Assign) use(node[0], false);
  use(node[0], true);
  addWork(1);
}

/// Makes the reads that finding the place `node` takes.
void Summariser::address(const Tree& node) {
  if (!node.isPlace()) return expression(node);
  if (node.is(Kind::Variable)) return;
  const Tree& base = node[0];
  node.is(Kind::Member) || base.isArrayPlace() ? address(base) : expression(base);
  if (node.is(Kind::Element)) expression(node[1]);
}

/// Reads or writes each element of the place `node`.
void Summariser::use(const Tree& node, bool writes) {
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
void Summariser::useSection(const Tree& node, const Tree& part, bool writes) {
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

void Summariser::addWork(int operations) {
  result_.work = result_.work + Int(operations) * weight_;
}

void Summariser::requireContiguity() {
  for (const Tree* array : views_.contiguous()) {
    const Place place = evaluator_.place(*array);
    if (std::ranges::any_of(result_.touches, [&](const Touch& touch) {
          return touch.writes && touch.place.root == place.root;
        }))
      addOnce(excerpt_.conditions, symbols_.vocabulary.intrinsic("is_contiguous") + "(" +
                                       evaluator_.textOf(place) + ")");
  }
}

Summary summarise(Evaluator& evaluator, const Expansion& expansion) {
  return Summariser(evaluator, expansion).run();
}

} // namespace polyloom::extract
