#include "extract/translator.hpp"

#include "extract/rewrite.hpp"
#include "extract/rules.hpp"
#include "extract/sections.hpp"
#include "extract/trips.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom::extract {
namespace {

constexpr int mostInitialisers = 64;

} // namespace

Expr blockOf(std::vector<Expr> parts) {
  std::erase_if(parts,
                [](const Expr& x) { return x.kind == Expr::Kind::Block && x.operands.empty(); });
  return parts.size() == 1 ? std::move(parts[0]) : Expr{.operands = std::move(parts)};
}

void Translator::translate(const Tree& node, const Tree* guard) {
  if (guard == nullptr) {
    draft_.body = statement(node);
  } else {
    Expr taken = expression(*guard);
    draft_.body = {.kind = Expr::Kind::If, .operands = {std::move(taken), statement(node)}};
    assigned_.clear();
  }
  for (Reference& reference : draft_.references)
    if (reference.write == Access::Write::May && contains(assigned_, reference.place))
      reference.write = Access::Write::Must;
}

Expr Translator::statement(const Tree& node) {
  if (multipliesMatrices(node)) return wholeAssignment(node);
  if (worksOnArrays(node)) return statement(excerpt_.keep(loopsFor(evaluator_, node)));
  switch (node.kind) {
  case Kind::Empty: return {};
  case Kind::Declare: return declaration(node);
  case Kind::If: return choice(node);
  case Kind::Count: return statement(excerpt_.keep(asForLoop(evaluator_, node)));
  case Kind::Assume:
    if (!evaluator_.assumeNonNegative(node[0]))
      throw Refusal{node.begin,
                    node.text.empty() ? "an argument whose shape may not be that of its parameter"
                                      : node.text,
                    Reason::Call};
    return {};
  case Kind::Leave: return leave(node);
  case Kind::For:
  case Kind::DoWhile: return loop(node);
  case Kind::Break:
  case Kind::Continue:
    if (loops_ == 0) throw Refusal{node.begin, "a jump out of the region", Reason::Jump};
    return {.kind = node.is(Kind::Break) ? Expr::Kind::Break : Expr::Kind::Continue};
  default: break;
  }
  if (node.isExpression() && !node.is(Op::Comma)) return simpleStatement(node);
  std::vector<Expr> parts;
  parts.reserve(node.operands.size());
  for (const Tree& part : node.operands) parts.push_back(statement(part));
  return blockOf(std::move(parts));
}

Expr Translator::leave(const Tree& node) {
  if (node.text.empty()) return {.kind = Expr::Kind::Abandon};
  Expr result{.kind = Expr::Kind::Leave, .text = node.text};
  for (const Tree& kept : node.operands) {
    const Type& type = kept.type.number;
    const std::string declarer = excerpt_.declares(kept.variable) ? type.spelling + " " : "";
    append(result.operands, {constantExpr(declarer + kept.variable->text(), type), read(kept)});
  }
  return result;
}

Expr Translator::simpleStatement(const Tree& node) {
  if (!mayHaveEffects(node) &&
      findTree(node, [](const Tree& part) { return part.type.isVolatile; }) == nullptr)
    return {};
  std::vector<Tree> steps = withoutInnerSteps(node);
  if (steps.empty()) return assignment(node);
  std::vector<Expr> parts;
  parts.reserve(steps.size());
  for (Tree& step : steps) parts.push_back(assignment(excerpt_.keep(std::move(step))));
  return blockOf(std::move(parts));
}

/// Whether it sets a real variable to a place or a product with one, and nothing that the value
/// reads seems to change. A constant stays where it is, or the compiler might fold more.
bool Translator::isWorthRepeating(const Tree& assignment) const {
  const Tree& target = assignment[0];
  if (!drafts_.repeatsFormulas || draft_.loops.empty() || !assignment.is(Op::Assign) ||
      !target.is(Kind::Variable) || target.variable->isAliased ||
      !target.type.number.isFloating() || mayHaveEffects(assignment[1]))
    return false;
  const auto isFactor = [](const Tree& node) {
    const Tree& bare = node.is(Op::Negate) ? node[0] : node;
    return bare.isPlace() || bare.is(Kind::Literal) || bare.is(Kind::Named);
  };
  const auto changes = [this](const Tree& node) {
    return node.isPlace() && !contains(state_.counters, node.variable) &&
           (excerpt_.mayChange(node) || excerpt_.declares(node.variable));
  };
  const Tree& value = assignment[1].is(Op::Negate) ? assignment[1][0] : assignment[1];
  return (isFactor(value) ||
          (value.is(Op::Multiply) && std::ranges::all_of(value.operands, isFactor))) &&
         holds(value, Kind::Variable) && findTree(value, changes) == nullptr;
}

Expr Translator::assignment(const Tree& node) {
  if (!node.is(Kind::Assign)) return fullExpression(node);
  if (!Evaluator::isTracked(node[0])) {
    Expr result = fullExpression(node);
    if (isWorthRepeating(node))
      state_.bindings[node[0].variable] =
          State::Formula{&excerpt_.keep(excerpt_.build.sealed(node[1])), count(draft_.loops)};
    return result;
  }
  if (node[0].variable->type.isPointer()) return pointerAssignment(node);
  std::optional<Value> value = evaluator_.valueAfter(node);
  if (!value) {
    const std::optional<State::Limits> interval = evaluator_.intervalAfter(node);
    Expr result = fullExpression(node);
    if (interval) state_.bindings[node[0].variable] = *interval;
    return result;
  }
  std::vector<Expr> parts = saveUnknowns(value->polynomial.symbols(), "taken");
  parts.push_back(expression(node));
  state_.bindings[node[0].variable] = std::move(*value);
  return blockOf(std::move(parts));
}

/// The pointer's target takes its place, so all that remains is to keep the data in its subscripts.
Expr Translator::pointerAssignment(const Tree& node) {
  const Variable* variable = node[0].variable;
  if (excerpt_.isLiveOut(variable))
    throw Refusal{node.begin, "the pointer " + shown(variable->name) + " is read after the loop",
                  Reason::Pointer};
  if (node.operands.size() > 1 && !variablesWrittenIn(node[1]).empty())
    throw Refusal{node.begin, "an assignment within the value of a pointer", Reason::Pointer};
  Place target = evaluator_.pointer(node[node.op == Op::Assign ? 1 : 0]);
  if (node.op != Op::Assign) {
    const Tree& distance = isIncrement(node.op) ? excerpt_.keep(excerpt_.build.number(1)) : node[1];
    target =
        evaluator_.moved(std::move(target), distance, arithmeticOf(node.op) == Op::Add ? 1 : -1);
  }
  if (excerpt_.declares(target.root) && count(target.steps) > 1)
    throw Refusal{node.begin, "a pointer into a part of a variable that the loop declares",
                  Reason::Pointer};
  std::vector<Expr> parts = saveUnknowns(target.symbols(), variable->name + "_offset");
  if (!target.steps.empty()) target.steps.back().isConfined = false;
  state_.bindings[variable] = std::move(target);
  return blockOf(std::move(parts));
}

Expr Translator::declaration(const Tree& node) {
  const Variable* variable = node.variable;
  if (!variable->isAutomatic)
    throw Refusal{node.begin, "a static or external declaration", Reason::StaticDeclaration};
  if (variable->obstacle) throw Refusal{node.begin, variable->obstacle->cause};
  Local local{count(draft_.loops)};
  const auto spelt = std::span(node.operands).subspan(1);
  if (std::ranges::any_of(spelt, mayHaveEffects))
    throw Refusal{node.begin, "an array whose extent has effects"};
  for (const DataType* type = &variable->type; type->isArray(); type = &type->target()) {
    const std::int64_t size = type->shape->extent;
    local.extents.push_back(size > 0 ? std::optional(Polynomial(Int(size))) : std::nullopt);
  }
  for (int d = 0; d < count(spelt) && spelt.size() == local.extents.size(); ++d)
    local.extents[d] = evaluator_.assumed(spelt[d]);
  drafts_.locals[variable] = local;
  state_.bindings[variable] = {};
  Expr result;
  if (node[0].is(Kind::Empty)) return result;
  for (const std::optional<Polynomial>& extent : local.extents)
    if (!extent || !evaluator_.symbols.pinned(*extent).isConstant())
      throw Refusal{node.begin, "an initialiser of an array whose size may vary"};
  initialise(variableTree(variable, node.begin), node[0], result);
  return blockOf(std::move(result.operands));
}

void Translator::initialise(const Tree& target, const Tree& initialiser, Expr& block) {
  if (count(block.operands) > mostInitialisers)
    throw Refusal{target.begin,
                  "an initialiser of more than " + counted(mostInitialisers, "element"),
                  Reason::TooLarge};
  if (!target.isArrayPlace()) {
    block.operands.push_back(simpleStatement(excerpt_.keep(assignmentTree(target, initialiser))));
    return;
  }
  const Tree zero = literalTree(0, evaluator_.symbols.truth);
  const bool isZero = isSameTree(unconverted(initialiser), zero);
  if (!initialiser.is(Kind::List) && !isZero)
    throw Refusal{initialiser.begin, "an initialiser without a pair of braces for each row"};
  for (int k = 0; k < target.type.shape->extent; ++k) {
    const bool isGiven = !isZero && k < count(initialiser.operands);
    const Tree part = elementTree(target, excerpt_.build.number(k));
    if (isGiven && part.isArrayPlace() && !initialiser[k].is(Kind::List) &&
        k + 1 < count(initialiser.operands))
      throw Refusal{initialiser.begin, "an initialiser without a pair of braces for each row"};
    initialise(part, isGiven ? initialiser[k] : zero, block);
  }
}

Condition Translator::branch(const Tree& condition, const std::function<void()>& taken,
                             const std::function<void()>& other) {
  Condition decided = evaluator_.decided(condition);
  const State before = state_;
  const std::vector<Place> assignedBefore = assigned_;
  evaluator_.enter(decided, true);
  taken();
  state_ = before;
  const std::vector<Place> assignedIfTaken = std::exchange(assigned_, assignedBefore);
  evaluator_.enter(decided, false);
  other();
  state_ = before;
  std::erase_if(assigned_, [&](const Place& place) { return !contains(assignedIfTaken, place); });
  return decided;
}

Expr Translator::choice(const Tree& node) {
  evaluator_.forget(node[0]);
  Expr result = Expr{.kind = Expr::Kind::If, .operands = {test(node[0])}};
  std::array<State, 2> ends;
  const auto add = [&](int k) {
    return [&, k] {
      if (k == 1 || node.hasElse()) result.operands.push_back(statement(node[k]));
      ends.at(k - 1) = state_;
    };
  };
  const Condition condition = branch(node[0], add(1), add(2));
  joinBranches(node, condition, ends[0], ends[1], result);
  return result;
}

Expr Translator::loop(const Tree& node) {
  const bool isFor = node.is(Kind::For);
  const bool hasContinue = excerpt_.rules.hasContinue;
  if (!isFor && !hasContinue)
    throw Refusal{node.begin, "a jump to the end of a loop from within several conditions",
                  Reason::Jump};
  const bool wasSplitting = std::exchange(splitsLoads_, false);
  const Expr start = isFor ? statement(node[0]) : Expr();
  const std::vector<Window> windows = windowsOf(node);
  const std::vector<Place> assignedBefore = assigned_;
  const bool wasSure = std::exchange(state_.isSure, false);
  // A jump may pass over any assignment.
  const auto restart = [&] {
    evaluator_.forget(node);
    assigned_ = assignedBefore;
  };
  const auto condition = [&] {
    restart();
    if (!node[1].is(Kind::Empty)) return test(node[1]);
    return isFor ? Expr() : constantExpr("0", evaluator_.symbols.truth);
  };
  Expr result{.kind = isFor ? Expr::Kind::For : Expr::Kind::DoWhile};
  if (isFor) result.operands = {start, condition(), {}};
  restart();
  ++loops_;
  std::vector<Expr> body;
  body.reserve(windows.size() + 1);
  for (const Window& window : windows) body.push_back(enterWindow(window, node));
  body.push_back(
      statement(hasContinue ? node.body() : excerpt_.keep(withoutContinue(node.body()))));
  result.operands.push_back(blockOf(std::move(body)));
  --loops_;
  restart();
  if (isFor)
    result.operands[2] = statement(node[2]);
  else
    result.operands.push_back(condition());
  restart();
  state_.isSure = wasSure;
  splitsLoads_ = wasSplitting;
  return result;
}

} // namespace polyloom::extract
