#include "lower/outlining.hpp"
#include "lower/ranges.hpp"

namespace polyloom {
namespace {

const Staged* innermostHold(int statement, const Expr& element, const StepScope& scope) {
  for (int k = count(scope.staged) - 1; k >= 0; --k) {
    const Staged& staged = scope.staged[k];
    if (staged.step->node.statement == statement && *staged.step->kept == element) return &staged;
  }
  return nullptr;
}

/// The statement of a fold, applied to other operands.
Expr updated(Expr body, const Fold& fold, const Expr& target, const Expr& value) {
  if (body == *fold.target) return target;
  if (body == *fold.value) return value;
  for (Expr& operand : body.operands) operand = updated(std::move(operand), fold, target, value);
  return body;
}

Expr farthest(const Fold& fold) {
  return supportCall(fold.op == Reduction::Operator::Max ? Intrinsic::Lowest : Intrinsic::Highest,
                     fold.target->type, {});
}

/// The iterations of the first `loops` loops around that run an instance of `statement`.
Set iterationsWith(int statement, const Step& step, const StepScope& scope, int loops) {
  std::vector<Quasi> values = scope.valuesOf(statement);
  values.resize(loops);
  Set all(scope.parameters() + loops);
  for (const Reached& reached : piecesBelow(step))
    if (reached.piece.statement == statement)
      all.add(imageOf(reached.piece.domain, scope.parameters(), values));
  constexpr std::int64_t cuttingBudget = 1'000'000;
  Budget budget(cuttingBudget);
  return all.coalesced().disjoint(budget);
}

Outline atEach(const Set& points, const Action& action) {
  Outline all{.isOneStatement = true};
  for (const Polyhedron& piece : points.pieces())
    all.children.push_back(Outline::leaf(piece, action));
  return all;
}

Expr scalarIn(Outline& sequence, const std::string& name, const Type& type,
              const StepScope& scope) {
  return element(scope.declare({name, type}, sequence), type, {});
}

/// The leaves below an innermost loop; none if it holds other loops or buffers.
std::vector<const Step*> leavesBelow(const Step& step) {
  if (step.kind == Step::Kind::Leaf) return {&step};
  std::vector<const Step*> leaves;
  for (const Step& child : step.children) {
    const std::vector<const Step*> own =
        child.kind == Step::Kind::Node || !child.temporaries.empty() ? std::vector<const Step*>()
                                                                     : leavesBelow(child);
    if (own.empty()) return {};
    append(leaves, own);
  }
  return leaves;
}

} // namespace

std::optional<HeldFold> heldFold(int statement, const StepScope& scope) {
  const std::optional<Fold> fold =
      foldOf(*scope.region, scope.region->statements[statement], scope.reassociate);
  const Staged* hold = fold ? innermostHold(statement, *fold->target, scope) : nullptr;
  if (hold == nullptr || !hold->values.empty()) return std::nullopt;
  return HeldFold{*fold, statement, element(hold->memory, fold->target->type, {})};
}

Partials foldInParts(const HeldFold& held, const Step& loop, StepScope& scope, Outline& iteration,
                     Outline& aroundLoop) {
  const Fold& fold = held.fold;
  const Type& type = held.scalar.type;
  const Set iterations = iterationsWith(held.statement, loop, scope, count(scope.loops));
  const std::optional<Box> box = boxOf(iterations.pieces(), scope.sizes);
  if (!box) throw Unscannable("no size is found for the parts of a minimum or maximum");

  Staged own = *innermostHold(held.statement, *fold.target, scope);
  const std::string name = own.step->node.name;
  Action start;
  Action finish;
  Action combine;
  const Expr place = finish.index(Affine::variable(iterations.dims() - 1) - box->offset);
  combine.indices = finish.indices;
  const auto addScalar = [&](const std::string& suffix, const Expr& first) {
    const Expr scalar = scalarIn(iteration, name + suffix, type, scope);
    const Expr part = element(
        scope.declare({name + suffix + "s", type, {box->extent}, true}, aroundLoop), type, {place});
    start.body.operands.push_back(assignment(scalar, first));
    finish.body.operands.push_back(assignment(part, scalar));
    combine.body.operands.push_back(
        updated(scope.region->statements[held.statement].body, fold, held.scalar, part));
    return scalar.access;
  };
  if (fold.onNaN == Fold::OnNaN::Restarts) own.restart = addScalar("_restart", farthest(fold));
  own.memory = addScalar("_part", fold.onNaN == Fold::OnNaN::Missing
                                      ? supportCall(Intrinsic::NotANumber, type, {})
                                      : farthest(fold));
  scope.staged.push_back(std::move(own));
  return {atEach(iterations, start), atEach(iterations, finish),
          Outline::nest({loop.node.name}, atEach(iterations, combine))};
}

std::optional<Expr> noteOfRestart(int statement, const StepScope& scope) {
  const auto isRecorded = [statement](const Staged& staged) {
    return staged.restart >= 0 && staged.step->node.statement == statement;
  };
  const auto part = std::ranges::find_if(scope.staged, isRecorded);
  if (part == scope.staged.end()) return std::nullopt;
  const Expr scalar = heldFold(statement, scope)->scalar;
  return Expr{.kind = Expr::Kind::If,
              .operands = {supportCall(Intrinsic::IsNaN, truthType(), {scalar}),
                           assignment(element(part->restart, scalar.type, {}), scalar)}};
}

std::optional<Outline> foldInLanes(const Step& loop, const StepScope& scope, const Outline& exact) {
  const std::vector<const Step*> leaves = leavesBelow(loop);
  if (leaves.size() != 1 || scope.ordersErrors || loop.node.size.isSet() || !scope.saved.empty())
    return std::nullopt;
  const int s = leaves[0]->piece.statement;
  const Statement& statement = scope.region->statements[s];
  const std::optional<HeldFold> held = heldFold(s, scope);
  if (!held) return std::nullopt;
  const Fold& fold = held->fold;
  Action action{.line = statement.line, .statement = s};
  const std::optional<Expr> term =
      scope.rewritten(*fold.value, s, scope.placement(s, scope.valuesOf(s)), action);
  if (!term) return std::nullopt;

  const Type& type = held->scalar.type;
  // The lanes pass over NaN as such a fold does, and a magnitude is never -0.
  const bool isOrderFree =
      fold.onNaN == Fold::OnNaN::Ignored && fold.value->intrinsic == Intrinsic::Absolute;
  Outline all{.note = isOrderFree ? "in any order" : "in any order, unless a value is NaN or -0"};
  Outline lane;
  const Expr best = scalarIn(all, "best", type, scope);
  const Expr value = scalarIn(lane, "value", type, scope);
  const auto choice = [&](Expr test, Expr a, Expr b) {
    return Expr{.kind = Expr::Kind::Select,
                .type = type,
                .operands = {std::move(test), std::move(a), std::move(b)}};
  };
  Outline vectors{.kind = Outline::Kind::Loop, .loop = {loop.node.name, Node::Mode::Vector}};
  vectors.loop.reductions = {{best.access, fold.op}};
  const Set runs = iterationsWith(s, loop, scope, count(scope.loops) - 1);
  Outline finish = atEach(runs, {updated(statement.body, fold, held->scalar, best)});
  action.body.operands = {assignment(value, *term)};
  if (!isOrderFree) {
    const Type bits{Type::Kind::Signed, type.bytes, type.bytes == 4 ? "int" : "long"};
    const Expr unusual = scalarIn(all, "unusual", bits, scope);
    const Expr isUnusual = supportCall(Intrinsic::IsNaNOrMinusZero, truthType(), {value});
    action.body.operands.push_back(
        assignment(unusual, binaryExpr(Op::BitOr, bits, unusual, isUnusual)));
    // A comparison with NaN would raise an exception, which fmax does not.
    if (fold.onNaN == Fold::OnNaN::Missing)
      action.body.operands.push_back(assignment(value, choice(isUnusual, farthest(fold), value)));
    vectors.loop.reductions.push_back({unusual.access, Reduction::Operator::Or});
    finish = {.kind = Outline::Kind::Test, .action = {unusual}, .children = {exact, finish}};
  }
  const Op beats = fold.op == Reduction::Operator::Max ? Op::Greater : Op::Less;
  action.body.operands.push_back(
      assignment(best, choice(binaryExpr(beats, truthType(), value, best), value, best)));
  lane.children = {Outline::leaf(
      imageOf(leaves[0]->piece.domain, scope.parameters(), scope.valuesOf(s)), std::move(action))};
  all.children = {atEach(runs, {assignment(best, farthest(fold))}),
                  Outline::around(std::move(vectors), std::move(lane)), std::move(finish)};
  return all;
}

} // namespace polyloom
