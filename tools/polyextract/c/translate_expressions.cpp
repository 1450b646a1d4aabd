#include "c/translator.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;
using Step = Place::Step;

Type typeOf(const Node& node) {
  if (isVoid(node.type)) return {};
  if (const std::optional<Type> type = arithmeticType(node.type)) return *type;
  if (node.is(Kind::Other)) throw Refusal{node.begin, node.text};
  if (node.is(Kind::List)) throw Refusal{node.begin, "this kind of initialiser"};
  if (isPointerOrArray(node.type))
    throw Refusal{node.begin, node.is(Kind::Assign) ? "an assignment to a pointer in memory"
                                                    : "a pointer used as a value"};
  throw Refusal{node.begin, "a value of type " + shown(take(clang_getTypeSpelling(node.type)))};
}

} // namespace

Expr Translator::fullExpression(const Node& node) {
  // Within an expression the order is open, so what it changes is unknown all through it.
  if (node.is(Kind::Assign))
    for (const Node& operand : node.operands) evaluator_.forget(operand);
  else
    evaluator_.forget(node);
  Expr result = expression(node);
  evaluator_.forget(node);
  return result;
}

Expr Translator::test(const Node& node) {
  const bool isComparison = node.is(Kind::Binary) && isPointerOrArray(node[0].type);
  if (!isPointerOrArray(node.type) && !isComparison) return expression(node);
  const Condition condition = evaluator_.decided(node);
  if (!condition.isExact) throw Refusal{node.begin, "a comparison or difference of pointers"};
  return condition.expr;
}

Expr Translator::expression(const Node& node) {
  if (node.is(Kind::Call)) return call(node);
  Expr result{.type = typeOf(node), .op = operatorSpelt(node.text, node.is(Kind::Binary) ? 2 : 1)};
  const auto add = [&](int k) { result.operands.push_back(expression(node[k])); };
  if (node.isPlace()) return read(node);
  switch (node.kind) {
  case Kind::Named:
    if (node.value && !evaluator_.value(node))
      throw Refusal{node.begin, "the size of a variable that the loop declares"};
    [[fallthrough]];
  case Kind::Literal:
    if (node.text.empty()) throw Refusal{node.begin, "a constant that has no spelling"};
    return constantExpr(node.text, result.type);
  case Kind::Assign: return assign(node);
  case Kind::Cast:
    result.kind = Expr::Kind::Convert;
    add(0);
    return result;
  case Kind::Unary:
    result.kind = Expr::Kind::Unary;
    result.operands.push_back(node.text == "!" ? test(node[0]) : expression(node[0]));
    return result;
  case Kind::Select:
    result.kind = Expr::Kind::Select;
    result.operands.push_back(test(node[0]));
    branch(node[0], [&] { add(1); }, [&] { add(2); });
    return result;
  case Kind::Binary: break;
  default: throw Refusal{node.begin, node.is(Kind::Other) ? node.text : "this kind of expression"};
  }
  if (node.text != "-" && node.text != "," && node.text != "&&" && node.text != "||" &&
      isPointerOrArray(node[0].type))
    return test(node);
  result.kind = Expr::Kind::Binary;
  if (node.text == "&&" || node.text == "||") {
    result.operands.push_back(test(node[0]));
    const std::function<void()> right = [&] { result.operands.push_back(test(node[1])); };
    const std::function<void()> nothing = [] {};
    node.text == "&&" ? branch(node[0], right, nothing) : branch(node[0], nothing, right);
  } else {
    add(0);
    add(1);
  }
  return result;
}

Expr Translator::element(Place place, const Node& node) {
  if (contains(scope_.counters, place.root))
    throw Refusal{node.begin, "the counter " + shown(place.root->name) + " is used by its address"};
  for (Step& step : place.steps)
    step.index = evaluator_.symbols.resolved(step.index, scope_.domain);
  Expr result{.kind = Expr::Kind::Element, .type = typeOf(node)};
  Reference reference{std::move(place), result.type, node.begin, scope_.domain, scope_.isSure};
  for (const int symbol : reference.place.symbols()) {
    const auto data = evaluator_.unknownNodes.find(symbol);
    if (data == evaluator_.unknownNodes.end()) continue;
    reference.unknowns.push_back(symbol);
    result.operands.push_back(expression(*data->second));
  }
  result.access = count(draft_.references);
  draft_.references.push_back(std::move(reference));
  return result;
}

Expr Translator::read(const Node& node) {
  if (const auto bound = scope_.bindings.find(node.variable); bound != scope_.bindings.end()) {
    const Value* value = std::get_if<Value>(&bound->second);
    const Symbols& symbols = evaluator_.symbols;
    const auto isCounter = [&](int v) { return symbols[v].kind == Symbol::Kind::Counter; };
    // Other symbols would become parameters, and an unsigned value may still have to wrap around.
    if (value != nullptr && value->needs.empty() && value->polynomial.degree() == 1 &&
        std::ranges::all_of(value->polynomial.symbols(), isCounter) &&
        (typeOf(node).kind == Type::Kind::Signed || contains(scope_.counters, node.variable)))
      return indexExpr(symbols.expr(value->polynomial).index, typeOf(node));
  }
  Expr result = element(evaluator_.place(node), node);
  Reference& reference = draft_.references[result.access];
  reference.reads = !contains(assigned_, reference.place);
  return result;
}

void Translator::noteWrite(const Expr& target) {
  Reference& reference = draft_.references[target.access];
  reference.write = Access::Write::May;
  if (reference.unknowns.empty()) addOnce(assigned_, reference.place);
}

Expr Translator::assign(const Node& node) {
  Expr result{.kind = Expr::Kind::Assign, .type = typeOf(node), .op = assignmentSpelt(node.text)};
  result.operands.push_back(element(evaluator_.place(node[0]), node[0]));
  Reference& target = draft_.references[result.operands[0].access];
  target.reads = node.text != "=" && !contains(assigned_, target.place);
  if (node.operands.size() > 1) result.operands.push_back(expression(node[1]));
  noteWrite(result.operands[0]);
  return result;
}

Expr Translator::call(const Node& node) {
  const Effects& effects = evaluator_.excerpt.calls.effectsOf(node);
  if (!effects.isPure && disturbsCaller(node)) throw refusalOf(node);
  Expr result{.kind = Expr::Kind::Call, .type = typeOf(node), .text = portableName(node)};
  if (effects.isLibrary) result.intrinsic = intrinsicNamed(Language::C, result.text);
  for (const Node& argument : node.operands)
    result.operands.push_back(isPointerOrArray(argument.type) ? pointerArgument(argument)
                                                              : expression(argument));
  for (const Node* place : effects.reads) readInCall(*place, node);
  if (!effects.isPure) {
    draft_.references.push_back({.offset = node.begin,
                                 .domain = scope_.domain,
                                 .reads = true,
                                 .write = Access::Write::May,
                                 .isInCall = true});
    std::erase_if(assigned_, [](const Place& place) {
      return !place.root->isHidden() || place.lastPointer() >= 0;
    });
  }
  return result;
}

/// A string, or a variable that means the same in the generated code.
Expr Translator::pointerArgument(const Node& node) const {
  const Node& pointer = unconverted(node);
  const Node& name = pointer.is(Kind::Unary, "&") ? pointer[0] : pointer;
  if (pointer.is(Kind::String) && pointer.text.starts_with('"'))
    return operation(Expr::Kind::Constant, pointer.text, {}, {});
  if (!name.is(Kind::Variable) || evaluator_.excerpt.declares(name.variable) ||
      name.variable->isThreadLocal || contains(scope_.counters, name.variable) ||
      (name.variable->isHidden() && evaluator_.excerpt.assigns(name.variable)))
    throw Refusal{node.begin, "an address that is computed and passed to a function"};
  return operation(Expr::Kind::Constant, (&name == &pointer ? "" : "&") + name.variable->name, {},
                   {});
}

void Translator::readInCall(const Node& node, const Node& call) {
  const std::function<Place(const Node&)> anyElementOf = [&](const Node& part) -> Place {
    if (part.is(Kind::Variable)) return {part.variable};
    Place place = anyElementOf(part[0]);
    if (part.is(Kind::Member)) place.steps.push_back(memberStep(part));
    if (part.isDereference())
      place.steps.push_back(
          {.kind = Step::Kind::Subscript, .index = Polynomial::of(evaluator_.unknown(Node()))});
    return place;
  };
  const Place place = anyElementOf(node);
  if (!evaluator_.excerpt.sees(place.root) || contains(scope_.counters, place.root))
    throw Refusal{call.begin, shown(call.text) + " reads the global " + shown(place.root->name)};
  draft_.references.push_back({.place = place,
                               .type = typeOf(node),
                               .offset = call.begin,
                               .domain = scope_.domain,
                               .reads = true,
                               .isInCall = true});
}

} // namespace polyloom::c
