#include "lower/outlining.hpp"

#include "deps/reduction.hpp"
#include "lower/sweeping.hpp"
#include "lower/work.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

/// Turns `if (c) { x = a; y = b; }` on buffers into selections, which need no masked stores.
Expr withoutBranch(Expr body, const StepScope& scope, Outline& sequence) {
  if (body.kind != Expr::Kind::If || body.operands.size() != 2) return body;
  const Expr& then = body.operands[1];
  std::vector<Expr> stores = then.kind == Expr::Kind::Block ? then.operands : std::vector{then};
  const auto isPrivate = [&](const Expr& store) {
    return store.kind == Expr::Kind::Assign && store.op == Op::Assign &&
           store.operands[0].access >= count(scope.region->arrays) &&
           std::ranges::all_of(store.operands[0].operands, [](const Expr& subscript) {
             return subscript.kind == Expr::Kind::Index;
           });
  };
  if (!std::ranges::all_of(stores, isPrivate)) return body;
  const Type flag = truthType();
  const Expr holds =
      element(scope.declare({.name = "holds", .type = flag, .isFilled = true}, sequence), flag, {});
  for (Expr& store : stores) {
    const Expr& target = store.operands[0];
    Expr value = castExpr(target.type, store.operands[1]);
    if (store.operands[1].kind != Expr::Kind::Convert && store.operands[1].type == target.type)
      value = store.operands[1];
    store.operands[1] = {
        .kind = Expr::Kind::Select, .type = target.type, .operands = {holds, value, target}};
  }
  stores.insert(stores.begin(), assignment(holds, body.operands[0]));
  return {.operands = std::move(stores)};
}

/// Whether a loop's tiles are narrow strips of the columns of a matrix that is written.
bool cutsNarrowColumns(const Node& loop, const Region& region) {
  return std::ranges::any_of(loop.values, [&](const auto& entry) {
    const Statement& statement = region.statements[entry.first];
    const std::vector<Quasi::Floor>& floors = entry.second.floors;
    return floors.size() == 1 && anyExpr(statement.body, [&](const Expr& part) {
             return part.kind == Expr::Kind::Element && part.operands.size() > 1 &&
                    statement.accesses[part.access].writes() &&
                    part.operands.back().index.hasSameTerms(floors[0].numerator.affine) &&
                    floors[0].divisor * part.type.bytes <= cost::narrowStripBytes;
           });
  });
}

bool isOverTiles(const Node& loop) {
  return loop.size.isSet() || std::ranges::any_of(loop.values, [](const auto& entry) {
           return !entry.second.isAffine();
         });
}

bool takesThreads(const Step* loop) {
  return loop->node.mode == Node::Mode::Parallel || loop->node.mode >= Node::Mode::Pipelined;
}

/// Takes from a loop what the loops around it rule out: threads in lanes or in a pipeline, and a
/// pipeline on threads. The child of a pipeline runs its iterations one by one.
void settleMode(LoopTraits& traits, const std::vector<const Step*>& outer) {
  using Mode = Node::Mode;
  const auto isIn = [&](Mode mode) {
    return std::ranges::any_of(outer, [mode](const Step* loop) { return loop->node.mode == mode; });
  };
  const auto first = std::ranges::find_if(outer, takesThreads);
  const bool isInPipeline = first != outer.end() && (*first)->node.mode == Mode::Pipelined;
  traits.isPaced = isInPipeline && *first == outer.back() && !isIn(Mode::Vector);
  if (traits.isPaced) {
    traits.jam = 1;
    traits.isMirrored = false;
  }
  if (traits.isPaced || (isIn(Mode::Vector) && traits.mode != Mode::Unrolled) ||
      ((isInPipeline || isIn(Mode::Ordered)) && traits.isOnThreads()) ||
      (traits.mode == Mode::Pipelined && first != outer.end()))
    traits.mode = Mode::Serial;
}

/// Stages hand over to each other, so each must be long: a pipeline counts as a few of them.
Work pipelineWork(const Step& step, const StepScope& scope) {
  StepScope stage = scope;
  stage.loops.push_back(&step);
  Work work = workOf(step.children[0], stage);
  if (step.node.size.isSet() || uses(work, scope.parameters() + count(scope.loops)))
    return workOf(step, scope);
  for (std::vector<Quasi>& factors : work) factors[0] = cost::pipelineStages * factors[0];
  return work;
}

/// Lists in `action` the memory that each array has here whose updates an Ordered loop defers.
void noteDeferred(Action& action, const Placement& placement, const StepScope& scope) {
  const auto team = std::ranges::find_if(scope.loops, takesThreads);
  if (team == scope.loops.end()) return;
  const Statement& statement = scope.region->statements[action.statement];
  forEachExpr(statement.body, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Element ||
        !contains((*team)->deferred, statement.accesses[part.access].array))
      return;
    Action spare;
    addOnce(action.deferred,
            scope.rewritten(part, action.statement, placement, spare).value_or(Expr()).access);
  });
}

class Outliner {
public:
  Outliner(const Dependences& dependences, const Plan& plan, const Proof& proof)
      : dependences_(dependences), plan_(plan), proof_(proof) {}

  [[nodiscard]] Outline lower(const Step& step, StepScope scope) const {
    Outline sequence{.note = step.node.note};
    auto after = listOf(step.temporaries, [&](int t) {
      return storeTemporary(dependences_.temporaries[t], step, scope, sequence);
    });
    if (step.kind == Step::Kind::Leaf) {
      sequence.children.push_back(leaf(step.piece, scope));
    } else if (step.kind == Step::Kind::Sequence) {
      for (const Step& child : step.children) sequence.children.push_back(lower(child, scope));
      sequence.isOneStatement =
          after.empty() && !step.children.empty() && step.children[0].kind == Step::Kind::Leaf;
    } else if (step.node.kind == Node::Kind::Loop) {
      sequence.children.push_back(loop(step, scope));
    } else if (step.node.kind == Node::Kind::Save) {
      declareSaved(step, scope, sequence);
      sequence.children.push_back(lower(step.children[0], scope));
    } else if (step.node.kind == Node::Kind::Full) {
      sequence.children.push_back(Outline::around(
          {.kind = Outline::Kind::Versions, .condition = fullCondition(step, scope)},
          lower(step.children[0], scope)));
    } else {
      Outline unpadded;
      if (padsRealArithmetic(step, *scope.region) && scope.region->isPure) {
        // A pure procedure of Fortran cannot clear the exceptions that padding raises.
        scope.isUnpadded = true;
      } else if (padsRealArithmetic(step, *scope.region)) {
        StepScope plain = scope;
        plain.isUnpadded = true;
        unpadded = lower(step.children[0], plain);
        unpadded.note = "the padding raised an exception: once more, without it";
        scope.isWatched = true;
      }
      Copies copies = stageBuffer(step, std::move(unpadded), scope, sequence);
      append(sequence.children,
             {std::move(copies.load), lower(step.children[0], scope), std::move(copies.store)});
    }
    append(sequence.children, std::move(after));
    return sequence;
  }

private:
  [[nodiscard]] Outline loop(const Step& step, StepScope scope) const {
    const Outline head{.kind = Outline::Kind::Loop, .loop = traitsOf(step, scope)};
    const TileSize& size = step.node.size;
    if (size.most > 0) scope.kernel->sharedSizes.push_back(sharedSizeOf(step, scope));
    const int variable = scope.parameters() + count(scope.loops);
    scope.loops.push_back(&step);
    Outline body;
    Outline all;
    std::vector<Partials> folds;
    if (head.loop.mode == Node::Mode::Parallel)
      for (const int s : step.folding)
        folds.push_back(foldInParts(*heldFold(s, scope), step, scope, body, all));
    for (const Partials& fold : folds) body.children.push_back(fold.start);
    body.children.push_back(lower(step.children[0], scope));
    for (const Partials& fold : folds) body.children.push_back(fold.finish);
    if (size.isSet()) bindOrigin(body, size.origin, variable);
    all.children.push_back(Outline::around(head, std::move(body)));
    for (const Partials& fold : folds) all.children.push_back(fold.combine);
    // Lanes and jammed iterations around have their own use for the vector registers.
    const bool isAlone = std::ranges::none_of(scope.loops, [](const Step* loop) {
      return loop->node.mode == Node::Mode::Vector || loop->node.jam > 1 || loop->node.isPadded;
    });
    if (head.loop.mode != Node::Mode::Serial || head.loop.isPaced || !isAlone) return all;
    std::optional<Outline> inLanes = foldInLanes(step, scope, all);
    return inLanes ? std::move(*inLanes) : std::move(all);
  }

  [[nodiscard]] Outline leaf(const Piece& piece, StepScope scope) const {
    chooseSides(scope, {piece});
    const int s = piece.statement;
    const Statement& statement = scope.region->statements[s];
    Action action{.line = statement.line, .statement = s};
    const Placement placement = scope.placement(s, scope.valuesOf(s));
    std::optional<Expr> body = scope.rewritten(statement.body, s, placement, action);
    if (!body) throw Unscannable("the loops do not determine " + statement.name());
    noteDeferred(action, placement, scope);
    Polyhedron domain = paddedDomain(piece, *body, scope);
    const bool isPadded =
        !scope.isUnpadded &&
        std::ranges::any_of(scope.loops, [](const Step* loop) { return loop->node.isPadded; });
    action.body =
        isPadded || contains(proof_.reordered, s) ? wrapping(std::move(*body)) : std::move(*body);
    Outline result;
    if (std::ranges::any_of(scope.loops,
                            [](const Step* loop) { return loop->node.mode == Node::Mode::Vector; }))
      action.body = withoutBranch(std::move(action.body), scope, result);
    if (scope.ordersErrors && !isPadded) orderErrors(action, *scope.region, statement, placement);
    if (std::optional<Expr> note = noteOfRestart(s, scope))
      action.body = {.operands = {std::move(action.body), std::move(*note)}};
    addSaves(action, s, scope);
    result.children.push_back(Outline::leaf(std::move(domain), std::move(action)));
    return result;
  }

  /// The scalar buffer that a statement reduces into, if it has one outside the loop that is next.
  [[nodiscard]] std::optional<Combined> combinedBy(int s, const StepScope& scope) const {
    const Statement& statement = scope.region->statements[s];
    const std::optional<Reduction> reduction =
        reductionOf(*scope.region, statement, plan_.reassociate);
    if (!reduction) return std::nullopt;
    const auto innermost =
        std::ranges::find_if(scope.staged.rbegin(), scope.staged.rend(), [&](const Staged& staged) {
          return staged.step->node.statement == s && staged.step->kept->access == reduction->access;
        });
    if (innermost == scope.staged.rend() || !innermost->values.empty() ||
        innermost->step->kept->type.kind == Type::Kind::Bool)
      return std::nullopt;
    return Combined{innermost->memory, reduction->op};
  }

  [[nodiscard]] LoopTraits traitsOf(const Step& step, const StepScope& scope) const {
    const Node& node = step.node;
    LoopTraits traits{
        .name = node.name, .mode = node.mode, .carries = step.carries, .jam = node.jam};
    traits.takesTurns = node.mode == Node::Mode::Ordered;
    if (traits.takesTurns) traits.mode = Node::Mode::Pipelined;
    traits.span = node.size.extent;
    traits.isTile = isOverTiles(node);
    traits.isMirrored =
        !node.size.isSet() && std::ranges::all_of(node.values, [&](const auto& entry) {
          const std::vector<Quasi::Floor>& floors = entry.second.floors;
          const bool startsBlock = floors.size() == 1 && floors[0].factor == floors[0].divisor;
          const Affine& value = startsBlock ? floors[0].numerator.affine : entry.second.affine;
          return (floors.empty() || startsBlock) &&
                 (value.size() <= scope.parameters() || value[value.size() - 1].sign() < 0);
        });
    const auto isWave = [](const Step* loop) { return loop->carries && isOverTiles(loop->node); };
    traits.isHot = node.mode == Node::Mode::Vector && std::ranges::any_of(scope.loops, isWave) &&
                   scope.region->statements[node.values.begin()->first].depth() == 2;
    traits.sharesLines = cutsNarrowColumns(node, *scope.region);
    traits.isEvenSweep = node.mode == Node::Mode::Parallel && isEvenSweep(step, scope);
    for (const int s : step.reducing) {
      const std::optional<Combined> combined = combinedBy(s, scope);
      if (combined) addOnce(traits.reductions, *combined);
      if (!combined) traits.mode = Node::Mode::Serial;
    }
    // The parts of a fold are combined in order, so only the outermost loop on threads can have
    // them.
    for (const int s : step.folding)
      if (!heldFold(s, scope) || node.size.isSet() ||
          std::ranges::any_of(scope.loops, takesThreads))
        traits.mode = Node::Mode::Serial;
    settleMode(traits, scope.loops);
    // Only the flags of one thread can be undone.
    const bool isSecondRun = scope.isUnpadded && !scope.region->isPure;
    if (isSecondRun || (scope.isWatched && traits.isOnThreads())) traits.mode = Node::Mode::Serial;
    if (isSecondRun) traits.jam = 1;
    if (traits.isPaced) traits.firstWait = scope.loops.back()->firstWait;
    if (traits.mode == Node::Mode::Serial) traits.reductions.clear();
    if (traits.isOnThreads() && plan_.leastParallelWork > 0 &&
        std::ranges::none_of(scope.loops, takesThreads))
      traits.work =
          node.mode == Node::Mode::Pipelined ? pipelineWork(step, scope) : workOf(step, scope);
    return traits;
  }

  const Dependences& dependences_;
  const Plan& plan_;
  const Proof& proof_;
};

} // namespace

Outline outlineOf(const Dependences& dependences, const Plan& plan, const Proof& proof,
                  const StepScope& outermost) {
  return Outliner(dependences, plan, proof).lower(proof.root, outermost);
}

} // namespace polyloom
