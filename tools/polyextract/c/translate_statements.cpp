#include "c/translator.hpp"

#include "c/flow.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::c {
namespace {

using Kind = Node::Kind;

constexpr int mostInitialisers = 64;

Expr block(std::vector<Expr> parts = {}) {
  std::erase_if(parts,
                [](const Expr& x) { return x.kind == Expr::Kind::Block && x.operands.empty(); });
  return parts.size() == 1 ? std::move(parts[0]) : Expr{.operands = std::move(parts)};
}

/// Takes out of `node` the increments of tracked variables that `whole` mentions nowhere else.
///
///     *p++ = a[++k];   =>   ++k; *p = a[k]; p++;
void hoistIncrements(Node& node, const Node& whole, std::vector<Node>& before,
                     std::vector<Node>& after) {
  if (node.is(Kind::Named)) return;
  if (node.is(Kind::Assign) && node.operands.size() == 1 && &node != &whole &&
      Evaluator::isTracked(node[0])) {
    int uses = 0;
    forEachNode(whole,
                [&](const Node& part) { uses += part.variable == node[0].variable ? 1 : 0; });
    if (uses > 1) return;
    (node.text.starts_with('x') ? after : before).push_back(node);
    node = Node(std::move(node.operands[0]));
    return;
  }
  for (Node& operand : node.operands) {
    hoistIncrements(operand, whole, before, after);
    if (node.isConditional()) break;
  }
}

} // namespace

void Translator::translate(const Node& node, const Node* guard) {
  if (guard == nullptr) {
    draft_.body = statement(node);
  } else {
    Expr taken = expression(*guard);
    draft_.body = operation(Expr::Kind::If, "", {}, {std::move(taken), statement(node)});
    assigned_.clear();
  }
  for (Reference& reference : draft_.references)
    if (reference.write == Access::Write::May && contains(assigned_, reference.place))
      reference.write = Access::Write::Must;
}

Expr Translator::statement(const Node& node) {
  switch (node.kind) {
  case Kind::Empty: return {};
  case Kind::Declare: return declaration(node);
  case Kind::If: return choice(node);
  case Kind::For:
  case Kind::Do: return loop(node);
  case Kind::Break:
  case Kind::Continue:
    if (loops_ == 0) throw Refusal{node.begin, "a jump out of the region"};
    return {.kind = node.is(Kind::Break) ? Expr::Kind::Break : Expr::Kind::Continue};
  case Kind::Return: throw Refusal{node.begin, "a 'return'"};
  case Kind::Goto: throw Refusal{node.begin, "a 'goto'"};
  case Kind::Label: throw Refusal{node.begin, "a label"};
  case Kind::Switch: throw Refusal{node.begin, "a 'switch'"};
  case Kind::Other: throw Refusal{node.begin, node.text};
  default: break;
  }
  if (node.isExpression() && !node.is(Kind::Binary, ",")) return simpleStatement(node);
  std::vector<Expr> parts;
  parts.reserve(node.operands.size());
  for (const Node& part : node.operands) parts.push_back(statement(part));
  return block(std::move(parts));
}

Expr Translator::simpleStatement(const Node& node) {
  const auto isIncrement = [&node](const Node& part) {
    return part.is(Kind::Assign) && part.operands.size() == 1 && &part != &node;
  };
  if (!mayHaveEffects(node) && findNode(node, [](const Node& part) {
                                 return part.is(Kind::Other) || isVolatile(part.type);
                               }) == nullptr)
    return {};
  if (findNode(node, isIncrement) == nullptr) return assignment(node);
  Node rest = node;
  std::vector<Node> steps;
  std::vector<Node> after;
  hoistIncrements(rest, rest, steps, after);
  steps.push_back(std::move(rest));
  append(steps, std::move(after));
  std::vector<Expr> parts;
  parts.reserve(steps.size());
  for (Node& step : steps) parts.push_back(assignment(evaluator_.excerpt.keep(std::move(step))));
  return block(std::move(parts));
}

Expr Translator::assignment(const Node& node) {
  if (!node.is(Kind::Assign) || !Evaluator::isTracked(node[0])) return fullExpression(node);
  if (node[0].variable->isPointer) return pointerAssignment(node);
  std::optional<Value> value = evaluator_.valueAfter(node);
  if (!value) return fullExpression(node);
  Expr result = expression(node);
  scope_.bindings[node[0].variable] = std::move(*value);
  return result;
}

/// The pointer's target takes its place, so all that remains is to keep the data in its subscripts.
Expr Translator::pointerAssignment(const Node& node) {
  const Variable* variable = node[0].variable;
  if (evaluator_.excerpt.isLiveOut(variable))
    throw Refusal{node.begin, "the pointer " + shown(variable->name) + " is read after the loop"};
  if (node.operands.size() > 1 && !variablesWrittenIn(node[1]).empty())
    throw Refusal{node.begin, "an assignment within the value of a pointer"};
  Place target = evaluator_.pointer(node[node.text == "=" ? 1 : 0]);
  if (node.text != "=") {
    const Node one{.kind = Kind::Literal, .type = {CXType_Int}, .value = 1, .begin = node.begin};
    target = evaluator_.moved(std::move(target), node.operands.size() > 1 ? node[1] : one,
                              node.text.find('+') != std::string::npos ? 1 : -1);
  }
  if (evaluator_.excerpt.declares(target.root) && count(target.steps) > 1)
    throw Refusal{node.begin, "a pointer into a part of a variable that the loop declares"};
  std::vector<Expr> parts;
  for (const int symbol : target.symbols()) {
    const auto data = evaluator_.unknownNodes.find(symbol);
    if (data == evaluator_.unknownNodes.end() || data->second->is(Kind::Variable, "")) continue;
    const Node& copy = evaluator_.excerpt.declare(variable->name + "_offset", *data->second);
    parts.push_back(declaration(copy));
    scope_.bindings[copy.variable] = {};
    Node use = variableNode(copy);
    use.text.clear();
    data->second = &evaluator_.excerpt.keep(std::move(use));
  }
  if (!target.steps.empty()) target.steps.back().isConfined = false;
  scope_.bindings[variable] = std::move(target);
  return block(std::move(parts));
}

Expr Translator::declaration(const Node& node) {
  const Variable* variable = node.variable;
  if (!variable->isAutomatic) throw Refusal{node.begin, "a static or external declaration"};
  if (clang_Cursor_isNull(variable->declaration) == 0 && !isArray(node.type) &&
      clang_Cursor_hasAttrs(variable->declaration) != 0)
    throw Refusal{node.begin, "a variable with an attribute"};
  Local local{count(draft_.loops)};
  const bool isStorage = isArray(node.type) && !variable->isPointer;
  const auto spelt = std::span(node.operands).subspan(1);
  if (std::ranges::any_of(spelt, mayHaveEffects))
    throw Refusal{node.begin, "an array whose extent has effects"};
  for (CXType type = node.type; isStorage && isArray(type); type = targetOf(type)) {
    const std::int64_t size = clang_getArraySize(clang_getCanonicalType(type));
    local.extents.push_back(size > 0 ? std::optional(Polynomial(Int(size))) : std::nullopt);
  }
  for (int d = 0; d < count(spelt) && spelt.size() == local.extents.size(); ++d)
    local.extents[d] = evaluator_.assumed(spelt[d]);
  drafts_.locals[variable] = local;
  scope_.bindings[variable] = {};
  Expr result;
  if (node[0].is(Kind::Empty)) return result;
  for (const std::optional<Polynomial>& extent : local.extents)
    if (!extent || !evaluator_.symbols.pinned(*extent).isConstant())
      throw Refusal{node.begin, "an initialiser of an array whose size may vary"};
  initialise(variableNode(node), node[0], result);
  return block(std::move(result.operands));
}

void Translator::initialise(const Node& target, const Node& initialiser, Expr& block) {
  if (count(block.operands) > mostInitialisers)
    throw Refusal{target.begin,
                  "an initialiser of more than " + counted(mostInitialisers, "element")};
  if (!target.isArrayPlace()) {
    block.operands.push_back(
        simpleStatement(evaluator_.excerpt.keep(assignmentNode(target, initialiser))));
    return;
  }
  const Node zero{.kind = Kind::Literal, .text = "0", .type = {CXType_Int}, .value = 0};
  const bool isZero = unconverted(initialiser).is(Kind::Literal, "0");
  if (!initialiser.is(Kind::List) && !isZero)
    throw Refusal{initialiser.begin, "an initialiser without a pair of braces for each row"};
  for (int k = 0; k < clang_getArraySize(clang_getCanonicalType(target.type)); ++k) {
    const bool isGiven = !isZero && k < count(initialiser.operands);
    const Node part = elementNode(target, k);
    if (isGiven && part.isArrayPlace() && !initialiser[k].is(Kind::List) &&
        k + 1 < count(initialiser.operands))
      throw Refusal{initialiser.begin, "an initialiser without a pair of braces for each row"};
    const Node& given = isGiven ? initialiser[k] : zero;
    Node converted{
        .kind = Kind::Cast, .type = part.type, .begin = given.begin, .operands = {given}};
    initialise(part, part.isArrayPlace() ? given : converted, block);
  }
}

void Translator::branch(const Node& condition, const std::function<void()>& taken,
                        const std::function<void()>& other) {
  const Condition decided = evaluator_.decided(condition);
  const Scope before = scope_;
  const std::vector<Place> assignedBefore = assigned_;
  evaluator_.enter(decided, true);
  taken();
  scope_ = before;
  const std::vector<Place> assignedIfTaken = std::exchange(assigned_, assignedBefore);
  evaluator_.enter(decided, false);
  other();
  scope_ = before;
  std::erase_if(assigned_, [&](const Place& place) { return !contains(assignedIfTaken, place); });
}

Expr Translator::choice(const Node& node) {
  evaluator_.forget(node[0]);
  Expr result = operation(Expr::Kind::If, "", {}, {test(node[0])});
  branch(
      node[0], [&] { result.operands.push_back(statement(node[1])); },
      [&] {
        if (count(node.operands) > 2) result.operands.push_back(statement(node[2]));
      });
  evaluator_.forget(node);
  return result;
}

Expr Translator::loop(const Node& node) {
  const bool isFor = node.is(Kind::For);
  const Expr start = isFor ? statement(node[0]) : Expr();
  const std::vector<Place> assignedBefore = assigned_;
  const bool wasSure = std::exchange(scope_.isSure, false);
  // A jump may pass over any assignment.
  const auto restart = [&] {
    evaluator_.forget(node);
    assigned_ = assignedBefore;
  };
  const auto condition = [&] {
    restart();
    if (!node[1].is(Kind::Empty)) return test(node[1]);
    return isFor ? Expr() : operation(Expr::Kind::Constant, "0", intType(), {});
  };
  Expr result{.kind = isFor ? Expr::Kind::For : Expr::Kind::DoWhile};
  if (isFor) result.operands = {start, condition(), {}};
  restart();
  ++loops_;
  result.operands.push_back(statement(node[isFor ? 3 : 0]));
  --loops_;
  restart();
  if (isFor)
    result.operands[2] = statement(node[2]);
  else
    result.operands.push_back(condition());
  restart();
  scope_.isSure = wasSure;
  return result;
}

} // namespace polyloom::c
