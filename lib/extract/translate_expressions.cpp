#include "extract/translator.hpp"

#include "extract/arguments.hpp"
#include "extract/rules.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

Type typeOf(const Tree& node) {
  if (node.type.shape == nullptr) return node.type.number;
  if (node.is(Kind::List)) throw Refusal{node.begin, "this kind of initialiser"};
  if (node.type.isPointerOrArray())
    throw Refusal{node.begin,
                  node.is(Kind::Assign) ? "an assignment to a pointer in memory"
                                        : "a pointer used as a value",
                  Reason::Pointer};
  throw Refusal{node.begin, "a value of type " + shown(node.type.shape->spelling)};
}

} // namespace

Expr::Kind exprKindOf(const Tree& node) {
  switch (node.kind) {
  case Kind::Unary: return Expr::Kind::Unary;
  case Kind::Binary: return Expr::Kind::Binary;
  case Kind::Convert: return Expr::Kind::Convert;
  case Kind::Select: return Expr::Kind::Select;
  default: return Expr::Kind::Call;
  }
}

Expr Translator::fullExpression(const Tree& node) {
  // Within an expression the order is open, so what it changes is unknown all through it.
  if (node.is(Kind::Assign))
    for (const Tree& operand : node.operands) evaluator_.forget(operand);
  else
    evaluator_.forget(node);
  Expr result = expression(node);
  evaluator_.forget(node);
  return result;
}

Expr Translator::test(const Tree& node) {
  const bool isComparison = node.is(Kind::Binary) && node[0].type.isPointerOrArray();
  if (!node.type.isPointerOrArray() && !isComparison) return expression(node);
  const Condition condition = evaluator_.decided(node);
  if (!condition.isExact)
    throw Refusal{node.begin, "a comparison or difference of pointers", Reason::Pointer};
  return condition.expr;
}

Expr Translator::expression(const Tree& node) {
  if (node.callee != nullptr) return call(node);
  const Type type = typeOf(node);
  if (node.isPlace()) return read(node);
  if (node.is(Kind::Assign)) return assign(node);
  if (node.isInquiry() || node.is(Kind::Early)) {
    const std::optional<Value> value = evaluator_.value(node);
    if (!value)
      throw Refusal{node.begin, "the shape of this array is not the same in all iterations"};
    return indexExpr(evaluator_.symbols.expr(value->polynomial).index, type);
  }
  if (node.is(Kind::Literal) || node.is(Kind::Named)) {
    if (findTree(node, [this](const Tree& part) { return excerpt_.declares(part.variable); }) !=
        nullptr)
      throw Refusal{node.begin, "the size of a variable that the loop declares"};
    if (node.text.empty()) throw Refusal{node.begin, "a constant that has no spelling"};
    return constantExpr(node.text, type);
  }
  if (node.is(Kind::ArrayCall))
    throw Refusal{node.begin, shown(node.text) + " in the head of a loop or in an argument"};
  if (node.kind < Kind::Unary || node.kind > Kind::Call)
    throw Refusal{node.begin, "this kind of expression"};
  return isComparison(node.op) && node[0].type.isPointerOrArray() ? test(node) : operation(node);
}

Expr Translator::operation(const Tree& node) {
  Expr result{.kind = exprKindOf(node),
              .type = typeOf(node),
              .op = node.op,
              .intrinsic = node.intrinsic,
              .text = node.text};
  const auto add = [&](int k) {
    const bool isTest =
        isShortCircuit(node.op) || node.is(Op::Not) || (node.is(Kind::Select) && k == 0);
    result.operands.push_back(isTest ? test(node[k]) : expression(node[k]));
  };
  if (node.isConditional() && excerpt_.rules.skipsOperands) {
    add(0);
    const auto addIf = [&](bool isNeeded, int k) {
      return [&add, isNeeded, k] {
        if (isNeeded) add(k);
      };
    };
    branch(node[0], addIf(!node.is(Op::Or), 1),
           addIf(!node.is(Op::And), node.is(Kind::Select) ? 2 : 1));
    return result;
  }
  // Otherwise the compiler may skip any operand of these, and may evaluate any.
  const bool wasSure = state_.isSure;
  if (node.isConditional() || node.intrinsic == Intrinsic::Merge) state_.isSure = false;
  for (int k = 0; k < (node.is(Kind::Convert) ? 1 : count(node.operands)); ++k) add(k);
  state_.isSure = wasSure;
  return result;
}

Expr Translator::element(Place place, const Tree& node) {
  if (contains(state_.counters, place.root))
    throw Refusal{node.begin, "the counter " + shown(place.root->name) + " is used by its address",
                  Reason::Counter};
  for (Step& step : place.steps)
    step.index = evaluator_.symbols.resolved(step.index, state_.domain);
  Expr result{.kind = Expr::Kind::Element, .type = typeOf(node)};
  Reference reference{std::move(place), result.type,  node.begin, &node,
                      state_.domain,    state_.isSure};
  for (const int symbol : reference.place.symbols()) {
    const auto data = evaluator_.unknowns.find(symbol);
    if (data == evaluator_.unknowns.end()) continue;
    reference.unknowns.push_back(symbol);
    result.operands.push_back(expression(*data->second.node));
  }
  result.access = count(draft_.references);
  draft_.references.push_back(std::move(reference));
  return result;
}

/// The value of a variable as an Index, if that needs no parameter that the guard could object to.
/// A constant stays in its variable, or the compiler could object to code that never runs.
std::optional<Expr> Translator::asIndex(const Value& value, const Tree& variable) const {
  const Symbols& symbols = evaluator_.symbols;
  const Type& type = variable.type.number;
  const auto isCostly = [&](int v) {
    if (symbols[v].kind != Symbol::Kind::Parameter) return symbols[v].kind != Symbol::Kind::Counter;
    const auto memory = evaluator_.constants.find(v);
    return type.bytes > 4 || symbols[v].type.kind != Type::Kind::Signed ||
           !symbols[v].parts.empty() || !symbols[v].preconditions.empty() ||
           (memory != evaluator_.constants.end() &&
            (memory->second.place.root->isAliased || memory->second.place.lastPointer() >= 0));
  };
  const bool mayWrap = type.kind != Type::Kind::Signed || excerpt_.dialect.definesOverflow;
  if (!value.needs.empty() || value.polynomial.degree() != 1 ||
      std::ranges::any_of(value.polynomial.symbols(), isCostly) ||
      (mayWrap && !contains(state_.counters, variable.variable)))
    return std::nullopt;
  return indexExpr(symbols.expr(value.polynomial).index, type);
}

Expr Translator::read(const Tree& node) {
  if (const auto bound = state_.bindings.find(node.variable); bound != state_.bindings.end()) {
    if (const Value* value = std::get_if<Value>(&bound->second))
      if (std::optional<Expr> index = asIndex(*value, node)) return std::move(*index);
    const auto* formula = std::get_if<State::Formula>(&bound->second);
    if (formula != nullptr && formula->depth < count(draft_.loops)) {
      const std::size_t known = draft_.references.size();
      Expr result = expression(*formula->value);
      for (Reference& reference : std::span(draft_.references).subspan(known))
        reference.isRepeated = true;
      return result;
    }
  }
  return load(evaluator_.place(node), node);
}

Expr Translator::load(Place place, const Tree& node) {
  if (std::optional<Expr> chosen = chosenLoad(place, node)) return std::move(*chosen);
  Expr result = element(std::move(place), node);
  Reference& reference = draft_.references[result.access];
  reference.reads = !contains(assigned_, reference.place);
  return result;
}

void Translator::noteWrite(const Expr& target) {
  Reference& reference = draft_.references[target.access];
  reference.write = Access::Write::May;
  if (reference.unknowns.empty()) addOnce(assigned_, reference.place);
}

Expr Translator::assign(const Tree& node) {
  Expr result{.kind = Expr::Kind::Assign, .type = typeOf(node), .op = node.op};
  result.operands.push_back(element(evaluator_.place(node[0]), node[0]));
  Reference& target = draft_.references[result.operands[0].access];
  target.reads = node.op != Op::Assign && !contains(assigned_, target.place);
  if (node.operands.size() > 1) result.operands.push_back(expression(node[1]));
  noteWrite(result.operands[0]);
  return result;
}

Expr Translator::call(const Tree& node) {
  const Effects& effects = excerpt_.calls.effectsOf(node);
  if (!node.callee->isNamed)
    throw Refusal{node.begin,
                  "a call of " + shown(node.text) + " on a derived type, which is not inlined",
                  Reason::Call};
  if (!effects.isPure && node.callee->disturbsCaller) throw excerpt_.calls.refusalOf(node);
  Expr result{.kind = Expr::Kind::Call, .type = typeOf(node), .text = node.text};
  const bool wasSplitting = std::exchange(splitsLoads_, false);
  for (const Tree& operand : node.operands) result.operands.push_back(argument(operand, node));
  splitsLoads_ = wasSplitting;
  for (const Tree* place : effects.reads) readInCall(*place, node);
  if (!effects.isPure) {
    draft_.references.push_back({.offset = node.begin,
                                 .domain = state_.domain,
                                 .reads = true,
                                 .write = Access::Write::May,
                                 .isInCall = true});
    std::erase_if(assigned_, [](const Place& place) {
      return place.root->isAliased || place.root->isShared || place.lastPointer() >= 0;
    });
  }
  return result;
}

Expr Translator::argument(const Tree& node, const Tree& call) {
  const Tree& value = passed(node);
  if (node.is(Kind::Reference) && (value.isArrayPlace() || rankOf(value) > 0))
    return section(value, call);
  if (value.type.isPointerOrArray()) return pointerArgument(value);
  if (!node.is(Kind::Reference) || excerpt_.calls.effectsOf(call).isPure) return expression(value);
  // The procedure need not touch what it gets by reference.
  const bool wasSure = std::exchange(state_.isSure, false);
  const bool mayChange = targetOf(node) != nullptr;
  Expr result = mayChange ? element(evaluator_.place(value), value) : expression(value);
  state_.isSure = wasSure;
  if (mayChange) {
    draft_.references[result.access].reads = true;
    draft_.references[result.access].write = Access::Write::May;
  }
  return result;
}

/// A whole array, or one with single subscripts and bare colons. It needs no Reference, since an
/// unknown call may reach any array.
Expr Translator::section(const Tree& node, const Tree& call) {
  const Tree& array = wholeArrayOf(node);
  if (!array.isArrayPlace() || holds(array, Kind::Element) || excerpt_.declares(ownerOf(array)))
    throw excerpt_.calls.refusalOf(call);
  Expr result =
      constantExpr(evaluator_.textOf(evaluator_.place(array)), array.type.scalar().number);
  for (const Tree* part = &node; part != &array; part = part->operands.data()) {
    const Tree& subscript = (*part)[1];
    if (rankOf(subscript) > 0 && !isSameTree(subscript, rangeTree()))
      throw excerpt_.calls.refusalOf(call);
    result.kind = Expr::Kind::Call;
    result.operands.push_back(subscript.is(Kind::Range) ? constantExpr(":", evaluator_.symbols.wide)
                                                        : expression(subscript));
  }
  return result;
}

/// A string, or a variable that means the same in the generated code.
Expr Translator::pointerArgument(const Tree& node) const {
  const Tree& pointer = unconverted(node);
  const Tree& name = pointer.is(Op::AddressOf) ? pointer[0] : pointer;
  if (pointer.is(Kind::String) && pointer.text.starts_with('"'))
    return constantExpr(pointer.text, {});
  if (!name.is(Kind::Variable) || excerpt_.declares(name.variable) ||
      name.variable->isThreadLocal || contains(state_.counters, name.variable) ||
      (!name.variable->isAliased && excerpt_.assigns(name.variable)))
    throw Refusal{node.begin, "an address that is computed and passed to a function",
                  Reason::Pointer};
  return constantExpr((&name == &pointer ? "" : "&") + name.variable->text(), {});
}

void Translator::readInCall(const Tree& node, const Tree& call) {
  // What nothing in the region can change needs no access, and need not have a name here.
  if (const Variable* owner = ownerOf(node);
      !owner->isAliased && !excerpt_.assigns(owner) && !excerpt_.hasUnknownCall)
    return;
  const std::function<Place(const Tree&)> anyElementOf = [&](const Tree& part) -> Place {
    if (part.is(Kind::Variable)) return {part.variable};
    Place place = anyElementOf(part.is(Kind::Element) ? baseOf(part) : part[0]);
    if (part.is(Kind::Member)) place.steps.push_back(memberStep(part));
    if (part.is(Kind::Element))
      place.steps.push_back({.kind = Step::Kind::Subscript,
                             .index = Polynomial::of(evaluator_.unknown(Tree())),
                             .array = baseOf(part).type.shape});
    return place;
  };
  const Place place = anyElementOf(node);
  if (!excerpt_.sees(place.root) || contains(state_.counters, place.root))
    throw Refusal{call.begin, shown(call.text) + " reads the global " + shown(place.root->name),
                  Reason::ChangedValue};
  draft_.references.push_back({.place = place,
                               .type = typeOf(node),
                               .offset = call.begin,
                               .domain = state_.domain,
                               .reads = true,
                               .isInCall = true});
}

} // namespace polyloom::extract
