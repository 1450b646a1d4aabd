#include "extract/inductions.hpp"

namespace polyloom::extract {
namespace {

/// The part of a binding that increments change, or null.
Polynomial* offsetOf(State::Binding& binding) {
  if (Value* value = std::get_if<Value>(&binding)) return &value->polynomial;
  Place* place = std::get_if<Place>(&binding);
  const bool isIndexed =
      place != nullptr && !place->steps.empty() && place->steps.back().isIndexed();
  return isIndexed ? &place->steps.back().index : nullptr;
}

/// Whether they differ at most in their offsets, and need nothing.
bool isShifted(State::Binding a, State::Binding b) {
  if (offsetOf(a) == nullptr || offsetOf(b) == nullptr) return false;
  if (const Value* value = std::get_if<Value>(&b)) return value->needs.empty();
  *offsetOf(b) = *offsetOf(a);
  return std::get<Place>(a) == std::get<Place>(b);
}

} // namespace

Inductions::Inductions(Evaluator& evaluator, const Tree& body) : evaluator_(evaluator) {
  forEachTree(body, [&](const Tree& node) {
    if (node.is(Kind::Assign) && Evaluator::isTracked(node[0])) consider(node, body);
  });
  std::erase_if(all_, [](Induction& x) { return offsetOf(x.start) == nullptr; });
}

/// A trial is worth it for a pointer, a subscript, and what counts from a known start.
void Inductions::consider(const Tree& assignment, const Tree& body) {
  const Variable* variable = assignment[0].variable;
  const auto isSubscript = [variable](const Tree& part) {
    return part.is(Kind::Element) && mentions(part, variable);
  };
  const auto isDeclaration = [variable](const Tree& part) {
    return part.is(Kind::Declare) && part.variable == variable;
  };
  const Tree* outer = assignment.parent;
  const bool isCounter =
      outer != nullptr && outer->is(Kind::For) && mentions((*outer)[1], variable);
  if ((assignment.is(Op::Assign) && !mentions(assignment[1], variable)) || isCounter ||
      std::ranges::count(all_, variable, &Induction::variable) > 0 ||
      findTree(body, isDeclaration) != nullptr)
    return;
  const auto bound = evaluator_.state.bindings.find(variable);
  const bool isBound = bound != evaluator_.state.bindings.end();
  const bool isPointer = variable->type.isPointer();
  if (!isPointer && (!isBound || holds(assignment, Kind::Element)) &&
      findTree(evaluator_.excerpt.code, isSubscript) == nullptr)
    return;
  if (isBound)
    all_.push_back({variable, bound->second});
  else if (isPointer)
    all_.push_back({variable, evaluator_.pointer(assignment[0])});
  else if (const std::optional<Value> start = evaluator_.value(assignment[0]))
    all_.push_back({variable, *start});
}

void Inductions::findAmounts(const std::function<void()>& runBody) {
  Symbols& symbols = evaluator_.symbols;
  State& state = evaluator_.state;
  const State before = state;
  const std::vector<Assumptions::Clause> assumed = evaluator_.assumptions.clauses;
  const int depth = count(state.counters);
  for (const Induction& induction : all_)
    bind(induction, Polynomial::of(symbols.add(
                        {.kind = Symbol::Kind::Counter, .type = symbols.wide, .level = depth})));
  State marked = state;
  runBody();
  std::vector<Induction> steady;
  for (const Induction& induction : all_) {
    State::Binding& first = marked.bindings[induction.variable];
    State::Binding& last = state.bindings[induction.variable];
    if (!isShifted(first, last)) continue;
    const Polynomial amount = *offsetOf(last) - *offsetOf(first);
    if (symbols.levelOf(amount) < depth)
      steady.push_back({induction.variable, induction.start, amount});
  }
  all_ = std::move(steady);
  state = before;
  evaluator_.assumptions.clauses = assumed;
}

void Inductions::bind(const Induction& induction, const Polynomial& distance) {
  State::Binding& binding = evaluator_.state.bindings[induction.variable] = induction.start;
  *offsetOf(binding) = *offsetOf(binding) + distance;
}

void Inductions::enter(const Iterations& iterations) {
  const Polynomial distance = Polynomial::of(iterations.counter) - iterations.start;
  for (const Induction& induction : all_) {
    if (const std::optional<Polynomial> share =
            induction.amount.exactQuotient(Polynomial(iterations.step)))
      bind(induction, *share * distance);
    else if (const std::optional<Polynomial> trips = evaluator_.symbols.divided(
                 Op::Divide, Int(iterations.step.sign()) * distance, abs(iterations.step)))
      bind(induction, induction.amount * *trips);
  }
}

void Inductions::leave(const Polynomial& trips) {
  for (const Induction& induction : all_) bind(induction, trips * induction.amount);
}

} // namespace polyloom::extract
