#include "extract/rules.hpp"
#include "support/text.hpp"

namespace polyloom::extract {

Place Evaluator::place(const Tree& node) {
  if (node.type.isVolatile)
    throw Refusal{node.begin, "an access to volatile memory", Reason::SpecialMemory};
  if (node.is(Kind::Element)) return moved(pointer(node[0]), node[1], 1);
  if (node.is(Kind::Member)) {
    Place whole = place(node[0]);
    whole.steps.push_back(memberStep(node));
    return whole;
  }
  if (node.variable == nullptr) throw Refusal{node.begin, "memory that has no name"};
  if (node.variable->isThreadLocal)
    throw Refusal{node.begin, shown(node.variable->name) + " is local to a thread",
                  Reason::SpecialMemory};
  return {node.variable};
}

Place Evaluator::pointer(const Tree& node) {
  if (node.is(Op::AddressOf)) return place(node[0]);
  if (node.is(Op::Add) || node.is(Op::Subtract))
    return moved(pointer(node[0]), node[1], node.op == Op::Add ? 1 : -1);
  if (node.is(Kind::Convert) && node[0].type.isPointerOrArray() && node.type.isPointerOrArray() &&
      node.type.target().isSameAs(node[0].type.target()))
    return pointer(node[0]);
  if (node.is(Kind::Convert))
    throw Refusal{node.begin, "a cast between pointer types", Reason::PointerCast};
  if (!node.isPlace())
    throw Refusal{node.begin, "a pointer that is not an array plus an offset", Reason::Pointer};
  if (node.isArrayPlace()) {
    Place array = place(node);
    const bool isRow = !array.steps.empty() && array.steps.back().isIndexed();
    array.steps.push_back({.kind = Step::Kind::Subscript,
                           .array = node.type.shape,
                           .isConfined = isRow || array.steps.empty()});
    return array;
  }
  if (const auto bound = state.bindings.find(node.variable); bound != state.bindings.end()) {
    if (const Place* target = std::get_if<Place>(&bound->second)) return *target;
    throw Refusal{node.begin,
                  "the value of the pointer " + shown(node.variable->name) +
                      " is not an array plus an offset",
                  Reason::Pointer};
  }
  Place holder = place(node);
  const bool isOwn = node.is(Kind::Variable) && !node.variable->isAliased;
  if (excerpt.declares(holder.root) || (!isOwn && excerpt.mayChange(node)))
    throw Refusal{node.begin, "the loop may change a pointer that it follows",
                  Reason::ChangedValue};
  holder.steps.push_back({.kind = Step::Kind::Follow});
  return holder;
}

Place Evaluator::moved(Place pointer, const Tree& distance, int sign) {
  const Polynomial offset = subscript(distance);
  if (offset.isZero()) return pointer;
  if (pointer.steps.empty() || !pointer.steps.back().isIndexed())
    throw Refusal{distance.begin, "arithmetic on the address of a scalar", Reason::Pointer};
  pointer.steps.back().index = pointer.steps.back().index + Int(sign) * offset;
  return pointer;
}

// Addresses wrap around as 64-bit unsigned integers do, so those need no range.
Polynomial Evaluator::subscript(const Tree& node) {
  const Leniency before = leniency_;
  std::optional<Polynomial> result;
  for (const Leniency leniency : {Leniency::Choices, Leniency::Data}) {
    if (!node.type.isInteger() || result || (leniency == Leniency::Data && mayHaveEffects(node)))
      break;
    leniency_ = leniency;
    const std::optional<Value> found = node.type.number.bytes == 8 ? value(node) : exact(node);
    if (found && found->polynomial.largestCoefficient() < Int::powerOfTwo(48) &&
        assumptions.assume(found->needs, state.domain))
      result = found->polynomial;
    // What only depends on data as a whole needs no second try.
    if (unconverted(node).isPlace() && !found) break;
  }
  leniency_ = before;
  return result ? *result : Polynomial::of(unknown(node));
}

int Evaluator::unknown(const Tree& node) {
  Symbol symbol{.kind = Symbol::Kind::Unknown,
                .type = node.type.isInteger() ? node.type.number : symbols.wide,
                .level = Symbols::unknownLevel};
  const auto bound = [&symbol](Polynomial least, Polynomial greatest) {
    symbol.least = std::move(least);
    symbol.greatest = std::move(greatest);
  };
  const bool isUnsigned = symbol.type.kind == Type::Kind::Unsigned;
  const Tree& inner = node.is(Kind::Convert) && node.op != Op::Cast && !isUnsigned ? node[0] : node;
  if (const Type& own = inner.type.number; own.isInteger() && own.bytes == 1)
    bound(Polynomial(leastOf(own)), Polynomial(greatestOf(own)));
  if (const Op op = operatorOf(node); op == Op::Remainder || op == Op::BitAnd) {
    const std::optional<Value> right = strictly(node[1]);
    const bool isMask = op == Op::BitAnd;
    if (right && right->polynomial.degree() <= 1 &&
        assumptions.assume(right->needs, state.domain)) {
      const Polynomial greatest = isMask ? right->polynomial : right->polynomial - 1;
      if (isUnsigned || symbols.provesNonNegative(greatest, state.domain))
        bound(isMask || isUnsigned ? Polynomial() : -greatest, greatest);
    }
  }
  if (const std::optional<State::Limits> interval = intervalOf(node))
    bound(interval->least, interval->greatest);
  // Subscripts that are written alike make one access, so that `h[k[i]] = h[k[i]] + 1` is an
  // update.
  constexpr int mostCompared = 32;
  auto other = unknowns.rbegin();
  for (int k = 0; k < mostCompared && other != unknowns.rend() && !symbol.least; ++k, ++other)
    if (!symbols[other->first].least && isSameTree(*other->second.node, node) &&
        !mayHaveEffects(node))
      return other->first;
  const int number = symbols.add(std::move(symbol));
  if (node.isExpression()) unknowns[number] = {&excerpt.keep(node)};
  return number;
}

std::string Evaluator::textOf(const Place& place) const {
  return excerpt.rules.textOf(
      place, [&](int k) { return Spelling(symbols).of(place.steps[k].index).text; });
}

} // namespace polyloom::extract
