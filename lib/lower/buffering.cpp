#include "deps/staging.hpp"
#include "lower/outlining.hpp"
#include "lower/ranges.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t paddingBudget = 1'000'000;

[[noreturn]] void refuse(const Node& node, const StepScope& scope, const std::string& why) {
  throw Error(node.location.line > 0 ? node.location : scope.region->location, why);
}

const Node* loopNamed(const Reached& reached, const std::string& name) {
  const auto found = std::ranges::find(reached.loops, name, &Node::name);
  return found == reached.loops.end() ? nullptr : *found;
}

/// The smallest tile that one of the loops before `values[loop]` cuts out of it.
std::optional<Box> tileOf(const std::vector<Quasi>& values, int loop, int parameters) {
  std::optional<Box> best;
  for (int l = 0; l < loop; ++l) {
    const Quasi& outer = values[l];
    if (outer.floors.size() != 1 || outer.floors[0].factor != 1 || !outer.affine.isZero()) continue;
    const Quasi::Floor& floor = outer.floors[0];
    const Quasi shift = values[loop] - floor.numerator;
    if (shift.size() > parameters) continue;
    if (!best || floor.divisor < best->extent[0][0].affine.constant())
      best = {shift + Affine::variable(parameters + l, floor.divisor), {{constant(floor.divisor)}}};
  }
  return best;
}

Box paddingOf(const Node& loop, const std::vector<Quasi>& values, int place,
              const StepScope& scope) {
  const std::optional<Box> tile = tileOf(values, place, scope.parameters());
  if (!tile) refuse(loop, scope, "loop " + loop.name + " is padded, but lies in no tile");
  return *tile;
}

/// The loops that a Pack or Hold names, and what they reach.
class Stager {
public:
  Stager(const Step& step, const StepScope& scope)
      : node_(step.node), scope_(scope), values_(scope.valuesOf(node_.statement)) {
    std::vector<Reached> below = piecesBelow(step);
    std::erase_if(below, [&](const Reached& r) { return r.piece.statement != node_.statement; });
    for (const std::string& name : node_.loops) loops_.push_back(namedLoop(below, name));
    const std::vector<int> order = copyOrder(*step.kept);
    loops_ = picked(loops_, order);
    layout_.resize(order.size());
    for (int l = 0; l < count(order); ++l) layout_[order[l]] = l;
    for (const Node* loop : loops_) values_.push_back(loop->values.at(node_.statement));
    for (const Reached& reached : below) {
      pieces_.push_back(reached.piece);
      addOnce(images_, imageOf(reached.piece.domain, scope.parameters(), values_));
    }
    for (int l = 0; l < count(loops_); ++l) boxes_.push_back(boxFor(l));
  }

  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }
  [[nodiscard]] const std::vector<Quasi>& values() const { return values_; }
  [[nodiscard]] const std::vector<int>& layout() const { return layout_; }
  [[nodiscard]] bool isPadded() const { return std::ranges::any_of(loops_, &Node::isPadded); }

  /// `action` at every point of the named loops. Whole tiles get a version of their own if that
  /// gives the innermost loop a constant length. `clearing`, if any, fills the others first.
  [[nodiscard]] Outline nest(const Action& action, const Action* clearing) const {
    Outline result;
    const bool clearsParts = images_.size() == 1;
    if (clearing != nullptr && !clearsParts) result.children.push_back(cleared(*clearing, 0));
    for (const Polyhedron& image : images_) {
      const Outline points =
          withinLoops(Outline::leaf(image, action), firstPadded(), count(loops_));
      if (!isPadded()) {
        result.children.push_back(withinLoops(points, 0, firstPadded()));
        continue;
      }
      // The test stands outside the loops that it does not depend on. Within short ones, compilers
      // would unroll both versions together and run out of registers.
      Outline code{.kind = Outline::Kind::Versions, .condition = isWhole(image)};
      int level = firstPadded();
      while (loops_.back()->isPadded && level > 0 &&
             !uses(std::vector<Conjunction>{code.condition}, first() + level - 1))
        --level;
      const Outline clear =
          clearing != nullptr && clearsParts ? cleared(*clearing, firstPadded()) : Outline();
      if (loops_.back()->isPadded) {
        code.children = {withinLoops(points, level, firstPadded()),
                         withinLoops({.children = {clear, points}}, level, firstPadded())};
      } else {
        code.children = {{}, clear};
        code = {.children = {std::move(code), points}};
      }
      result.children.push_back(withinLoops(std::move(code), 0, level));
    }
    return result;
  }

  /// Whether all the named loops are padded, and reach one convex set.
  [[nodiscard]] bool isPaddedBlock() const {
    return images_.size() == 1 && !loops_.empty() && std::ranges::all_of(loops_, &Node::isPadded);
  }

  /// `action` once, if the named loops reach any point.
  [[nodiscard]] Outline once(const Action& action) const {
    return Outline::leaf(images_[0].projected(first()), action);
  }

  /// `direct` at every point if the block is whole; otherwise `edge`.
  [[nodiscard]] Outline wholeOr(const Action& direct, Outline edge) const {
    return {.kind = Outline::Kind::Versions,
            .condition = isWhole(images_[0]),
            .children = {atPoints(direct), std::move(edge)}};
  }

  [[nodiscard]] Outline atPoints(const Action& action) const {
    return withinLoops(Outline::leaf(images_[0], action), 0, count(loops_));
  }

  [[nodiscard]] Outline inWholeBox(const Action& action) const { return cleared(action, 0); }

  /// Whether two points of the named loops, or of jammed loops around, may hold the same element.
  [[nodiscard]] bool mayRepeat(const std::vector<Quasi>& subscripts) const {
    const int dims = first() + count(loops_);
    std::vector<int> where = consecutive(0, dims);
    for (int l = 0; l < count(values_); ++l) {
      const Step* outer = l < count(scope_.loops) ? scope_.loops[l] : nullptr;
      if (outer == nullptr || (outer->node.jam > 1 && outer->carries))
        where[scope_.parameters() + l] += dims;
    }
    for (const Polyhedron& a : images_)
      for (const Polyhedron& b : images_) {
        Polyhedron pairs = b.moved(2 * dims, where);
        pairs.intersect(a);
        for (const Quasi& value : subscripts) pairs.addEquality(value - value.renumbered(where));
        for (int v = 0; v < dims; ++v)
          if (where[v] != v && pairs.allows(Affine::variable(v) - Affine::variable(where[v]) - 1))
            return true;
      }
    return false;
  }

private:
  [[nodiscard]] int first() const { return scope_.parameters() + count(scope_.loops); }

  [[nodiscard]] const Node* namedLoop(const std::vector<Reached>& below,
                                      const std::string& name) const {
    const Node* loop = loopNamed(below[0], name);
    for (const Reached& reached : below) {
      const Node* own = loopNamed(reached, name);
      if (own == nullptr || own->isPadded != loop->isPadded ||
          own->values.at(node_.statement) != loop->values.at(node_.statement))
        refuse(node_, scope_, "the uses of " + node_.name + " do not all lie in one loop " + name);
      for (const Node* between : reached.loops)
        if (between->size.isSet() &&
            (between == own || own->values.at(node_.statement).uses(between->size.origin)))
          refuse(node_, scope_,
                 node_.name + " cannot be indexed by the tiles of loop " + between->name);
    }
    return loop;
  }

  /// Where the last loop runs along the rows of the source, the copy reads whole rows: the tiles of
  /// that loop come just before it.
  [[nodiscard]] std::vector<int> copyOrder(const Expr& kept) const {
    std::vector<int> order = consecutive(0, count(loops_));
    if (order.empty()) return order;
    const Quasi& last = loops_.back()->values.at(node_.statement);
    const bool readsRows = anyExpr(kept, [&](const Expr& part) {
      return part.kind == Expr::Kind::Element && !part.operands.empty() && last.affine.size() > 0 &&
             part.operands.back().index.uses(last.affine.size() - 1);
    });
    if (readsRows)
      std::stable_partition(order.begin(), order.end() - 1, [&](int l) {
        return !tileOf({loops_[l]->values.at(node_.statement), last}, 1, scope_.parameters());
      });
    return order;
  }

  [[nodiscard]] Box boxFor(int l) const {
    if (loops_[l]->isPadded) return paddingOf(*loops_[l], values_, count(scope_.loops) + l, scope_);
    std::vector<int> padded;
    for (int v = 0; v < count(scope_.loops) + l; ++v) {
      const int named = v - count(scope_.loops);
      if ((named < 0 ? &scope_.loops[v]->node : loops_[named])->isPadded)
        padded.push_back(scope_.parameters() + v);
    }
    const auto pieces = listOf(images_, [&](const Polyhedron& image) {
      return without(image.projected(first() + l + 1), padded);
    });
    const std::optional<Box> box = boxOf(pieces, scope_.sizes);
    if (!box) throw Unscannable("no size is found for " + node_.name);
    return *box;
  }

  [[nodiscard]] int firstPadded() const {
    return static_cast<int>(std::ranges::find_if(loops_, &Node::isPadded) - loops_.begin());
  }

  /// The condition under which no padded loop has any padding.
  [[nodiscard]] Conjunction isWhole(const Polyhedron& image) const {
    std::vector<int> others;
    for (int l = firstPadded(); l < count(loops_); ++l)
      if (!loops_[l]->isPadded) others.push_back(first() + l);
    return holdsWhole(without(image, others), {boxes_.begin() + firstPadded(), boxes_.end()});
  }

  [[nodiscard]] Outline loopFor(int l) const {
    const bool isLanes = l + 1 == count(loops_) && loops_[l]->mode != Node::Mode::Unrolled;
    const bool isShort =
        std::all_of(loops_.begin() + l, loops_.end(), std::mem_fn(&Node::isPadded));
    const Node::Mode inOrder = isShort ? Node::Mode::Unrolled : Node::Mode::Serial;
    return {.kind = Outline::Kind::Loop,
            .loop = {loops_[l]->name, isLanes ? Node::Mode::Vector : inOrder}};
  }

  /// `code` within the named loops `from .. end - 1`.
  [[nodiscard]] Outline withinLoops(Outline code, int from, int end) const {
    for (int l = end - 1; l >= from; --l) code = Outline::around(loopFor(l), std::move(code));
    return code;
  }

  /// `clearing` in the whole box of the named loops from `from` on.
  [[nodiscard]] Outline cleared(const Action& clearing, int from) const {
    Outline all;
    for (const Polyhedron& image : images_) {
      Polyhedron block = image.projected(first() + from).extended(first() + count(loops_));
      for (int l = from; l < count(loops_); ++l) {
        const Quasi index = Affine::variable(first() + l) - boxes_[l].offset;
        block.addInequality(index);
        for (const Quasi& extent : boxes_[l].extent[0]) block.addInequality(extent - index - 1);
      }
      Outline code = Outline::leaf(block, clearing);
      for (int l = count(loops_) - 1; l >= from; --l)
        code = clearing.body.operands[1].kind == Expr::Kind::Constant
                   ? Outline::nest({loops_[l]->name}, std::move(code))
                   : Outline::around(loopFor(l), std::move(code));
      all.children.push_back(std::move(code));
    }
    return all;
  }

  const Node& node_;
  const StepScope& scope_;
  std::vector<const Node*> loops_;
  /// Of the loops around, then of the named ones.
  std::vector<Quasi> values_;
  std::vector<Piece> pieces_;
  std::vector<Polyhedron> images_;
  std::vector<Box> boxes_;
  std::vector<int> layout_;
};

/// Stores a held value back. Where the statement may skip its store, so does this: the memory may
/// be read-only, or another thread's.
Expr storeBack(const Expr& real, const Expr& held, bool isConditional) {
  if (!isConditional) return assignment(real, held);
  Expr changed = real.type.isFloating() ? supportCall(Intrinsic::Differs, truthType(), {held, real})
                                        : binaryExpr(Op::NotEqual, truthType(), held, real);
  return {.kind = Expr::Kind::If, .operands = {std::move(changed), assignment(real, held)}};
}

/// Lets `unpadded` run in place of the store if a new exception flag was raised since the load.
///
///     watched = watch(); load; ...; spoilt = undo(watched); if (spoilt) unpadded else store
Copies watched(Copies copies, Outline unpadded, const Stager& stager, const StepScope& scope,
               Outline& sequence) {
  const Expr flags = element(scope.declare({"watched", indexType()}, sequence), indexType(), {});
  Outline store;
  const Expr spoilt = element(scope.declare({"spoilt", truthType()}, store), truthType(), {});
  store.children = {
      stager.once({assignment(spoilt, supportCall(Intrinsic::Undo, truthType(), {flags}))}),
      {.kind = Outline::Kind::Test,
       .action = {spoilt},
       .children = {std::move(unpadded), std::move(copies.store)}}};
  const Outline watch =
      stager.once({assignment(flags, supportCall(Intrinsic::Watch, indexType(), {}))});
  return {{.children = {watch, std::move(copies.load)}}, std::move(store)};
}

} // namespace

bool padsRealArithmetic(const Step& step, const Region& region) {
  if (step.node.kind != Node::Kind::Hold) return false;
  const auto isReal = [](const Expr& part) { return part.type.isFloating(); };
  const auto isPadded = [&](const Reached& reached) {
    return reached.piece.statement == step.node.statement &&
           std::ranges::any_of(reached.loops, &Node::isPadded);
  };
  return anyExpr(region.statements[step.node.statement].body, isReal) &&
         std::ranges::any_of(piecesBelow(step), isPadded);
}

Copies stageBuffer(const Step& step, Outline unpadded, StepScope& scope, Outline& sequence) {
  const Node& node = step.node;
  const bool holds = node.kind == Node::Kind::Hold;
  for (const Step* loop : scope.loops)
    if (loop->node.isPadded) refuse(node, scope, node.name + " lies within a padded loop");
  const Stager stager(step, scope);
  chooseSides(scope, stager.pieces());
  Action copy;
  const Statement& statement = scope.region->statements[node.statement];
  const Placement placement = scope.placement(node.statement, stager.values());
  const std::optional<Expr> real = scope.rewritten(*step.kept, node.statement, placement, copy);
  if (!real) refuse(node, scope, node.expression + " depends on more than the named loops");
  if (holds && stager.mayRepeat(copy.indices))
    refuse(node, scope, "two places of " + node.name + " may hold the same " + node.expression);

  Staged staged{.step = &step, .depth = count(scope.loops)};
  staged.values.assign(stager.values().begin() + staged.depth, stager.values().end());
  // A compiler cannot tell that a scalar is loaded wherever it is used, and would warn.
  Buffer buffer{.name = node.name, .type = real->type, .isFilled = !node.loops.empty()};
  std::vector<Expr> subscripts;
  for (const Box& box : stager.boxes()) {
    const int variable = scope.parameters() + staged.depth + count(subscripts);
    subscripts.push_back(copy.index(Affine::variable(variable) - box.offset));
    staged.offsets.push_back(box.offset);
    buffer.extents.push_back(box.extent);
  }
  staged.layout = stager.layout();
  buffer.extents = picked(buffer.extents, staged.layout);
  staged.memory = scope.declare(buffer, sequence);
  const Expr slot = element(staged.memory, real->type, picked(subscripts, staged.layout));

  scope.staged.push_back(std::move(staged));
  const auto doing = [&copy](Expr body) { return Action{std::move(body), copy.indices}; };
  // Operands are padded with ones, on which arithmetic seldom raises an exception.
  const bool isOne = !holds && slot.type.kind != Type::Kind::Bool;
  const Action padding = doing(assignment(slot, constantExpr(isOne ? "1" : "0", slot.type)));
  Action load = doing(assignment(slot, *real));
  if (step.kept->kind != Expr::Kind::Element) load.line = statement.line;
  if (scope.ordersErrors) orderErrors(load, *scope.region, statement, placement);
  const auto loads = [&] { return stager.nest(load, stager.isPadded() ? &padding : nullptr); };
  if (!holds) return {loads()};

  const auto storing = [&](const Expr& held) {
    return doing(
        storeBack(*real, held, statement.accesses[step.kept->access].write != Access::Write::Must));
  };
  const auto checked = [&](Copies copies) {
    if (unpadded.children.empty()) return copies;
    return watched(std::move(copies), std::move(unpadded), stager, scope, sequence);
  };
  if (!stager.isPaddedBlock()) return checked({loads(), stager.nest(storing(slot), nullptr)});

  // A partial block goes through a second buffer. The block itself then has only constant
  // subscripts once its loops are unrolled, so compilers keep it in registers.
  buffer.name = "edge";
  Expr in = slot;
  Expr out = slot;
  Copies edge;
  out.access = scope.declare(buffer, edge.store);
  buffer.isFilled = false;
  in.access = scope.declare(buffer, edge.load);
  Copies partial =
      checked({stager.atPoints(doing(assignment(in, *real))), stager.atPoints(storing(out))});
  edge.load.children = {std::move(partial.load), stager.inWholeBox(doing(assignment(slot, in)))};
  edge.store.children = {stager.inWholeBox(doing(assignment(out, slot))), std::move(partial.store)};
  return {stager.wholeOr(load, std::move(edge.load)),
          stager.wholeOr(storing(slot), std::move(edge.store))};
}

Polyhedron paddedDomain(const Piece& piece, const Expr& body, const StepScope& scope) {
  const std::vector<Quasi> values = scope.valuesOf(piece.statement);
  Polyhedron real = imageOf(piece.domain, scope.parameters(), values);
  std::vector<int> padded;
  for (int l = 0; l < count(values); ++l)
    if (scope.loops[l]->node.isPadded) padded.push_back(scope.parameters() + l);
  if (padded.empty() || scope.isUnpadded) return real;
  const Node& first = scope.loops[padded[0] - scope.parameters()]->node;
  const auto check = [&](bool holds, const std::string& why) {
    if (!holds) refuse(first, scope, "loop " + first.name + " cannot be padded: " + why);
  };

  const Staged* hold = nullptr;
  std::vector<int> buffers;
  for (const Staged& staged : scope.staged) {
    buffers.push_back(staged.memory);
    const Node& node = staged.step->node;
    if (node.kind == Node::Kind::Hold && node.statement == piece.statement) hold = &staged;
  }
  check(hold != nullptr && piecesBelow(*hold->step).size() == 1,
        "it must lie in a hold of one statement with a convex domain");
  for (const int v : padded)
    check(contains(hold->step->node.loops, scope.loops[v - scope.parameters()]->node.name),
          "the hold must name every padded loop");
  const auto isStaged = [&](const Expr& part) {
    return part.kind == Expr::Kind::Element && contains(buffers, part.access);
  };
  check(runsOnAnyValues(body, isStaged), "the statement must do plain arithmetic on buffers");

  Polyhedron wide = without(real, padded);
  for (const int v : padded) {
    const int l = v - scope.parameters();
    const Box box = paddingOf(scope.loops[l]->node, values, l, scope);
    const Quasi index = Affine::variable(v) - box.offset;
    wide.add({{index}, {box.extent[0][0] - index - 1}});
  }
  std::vector<int> summed;
  for (int l = hold->depth; l < count(values); ++l)
    if (!contains(hold->step->node.loops, scope.loops[l]->node.name))
      summed.push_back(scope.parameters() + l);
  Budget budget(paddingBudget);
  check(Set(wide).intersected(without(real, summed)).isSubsetOf(real, budget),
        "the elements that it stores do not all get the same updates");
  return wide;
}

Conjunction fullCondition(const Step& step, const StepScope& scope) {
  std::vector<Reached> below = piecesBelow(step);
  std::ranges::stable_sort(below, std::greater(), [&](const Reached& reached) {
    return scope.region->statements[reached.piece.statement].depth();
  });
  Conjunction condition;
  for (const Reached& reached : below) {
    std::vector<Quasi> values = scope.valuesOf(reached.piece.statement);
    std::vector<Box> boxes;
    const bool isDeepest = reached.piece.domain.dims() == below[0].piece.domain.dims();
    for (const Step* outer : scope.loops) {
      const Node& tiles = outer->node;
      if (!isDeepest || !tiles.size.isSet() || !contains(step.node.loops, tiles.name)) continue;
      values.push_back(tiles.values.at(reached.piece.statement));
      boxes.push_back({Affine::variable(tiles.size.origin), {{tiles.size.extent}}});
    }
    for (const std::string& name : step.node.loops) {
      const Node* loop = loopNamed(reached, name);
      if (loop == nullptr || loop->size.isSet()) continue;
      values.push_back(loop->values.at(reached.piece.statement));
      if (std::optional<Box> box = tileOf(values, count(values) - 1, scope.parameters()))
        boxes.push_back(std::move(*box));
      else
        values.pop_back();
    }
    Conjunction both = holdsWhole(imageOf(reached.piece.domain, scope.parameters(), values), boxes);
    append(both, condition);
    Polyhedron possible(scope.parameters() + count(scope.loops));
    possible.add(both);
    if (!possible.isIntegerEmpty()) condition = std::move(both);
  }
  return condition;
}

} // namespace polyloom
