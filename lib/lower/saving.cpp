#include "lower/outlining.hpp"
#include "lower/ranges.hpp"

namespace polyloom {
namespace {

/// The counters that tell the pivots at `scope` apart, in the order of the element's subscripts.
std::vector<int> pivotCounters(const Step& step, const Pivot& pivot, const StepScope& scope) {
  const int s = step.node.statement;
  const Placement placement = scope.placement(s, scope.valuesOf(s));
  std::vector<int> counters = consecutive(scope.parameters(), scope.region->statements[s].depth());
  std::erase_if(counters, [&](int v) {
    return v == pivot.counter || placement.express(Affine::variable(v)).has_value();
  });
  std::ranges::stable_partition(counters,
                                [&](int v) { return !step.kept->operands.back().index.uses(v); });
  return counters;
}

} // namespace

void declareSaved(const Step& step, StepScope& scope, Outline& sequence) {
  const int s = step.node.statement;
  Saved saved{&step,
              pivotOf(*scope.region, scope.region->statements[s], *step.kept).value_or(Pivot())};
  Buffer buffer{step.node.name, step.kept->type, {{{constant(2)}}}, true};
  saved.counters = pivotCounters(step, saved.pivot, scope);
  for (const int counter : saved.counters) {
    std::vector<Quasi> values = scope.valuesOf(s);
    values.emplace_back(Affine::variable(counter));
    std::vector<Polyhedron> images;
    for (const Reached& reached : piecesBelow(step))
      if (reached.piece.statement == s && reached.piece.domain.implies({saved.pivot.gap, true}))
        addOnce(images, imageOf(reached.piece.domain, scope.parameters(), values));
    const std::optional<Box> box = boxOf(images, scope.sizes);
    if (!box) throw Unscannable("no size is found for " + step.node.name);
    saved.offsets.push_back(box->offset);
    buffer.extents.push_back(box->extent);
  }
  saved.memory = scope.declare(std::move(buffer), sequence);
  scope.saved.push_back(std::move(saved));
}

void chooseSides(StepScope& scope, const std::vector<Piece>& pieces) {
  for (Saved& saved : scope.saved) {
    const auto allHave = [&](const Constraint& test) {
      return std::ranges::all_of(pieces, [&](const Piece& piece) {
        return piece.statement == saved.step->node.statement && piece.domain.implies(test);
      });
    };
    const Affine& gap = saved.pivot.gap;
    saved.side = Saved::Side::Mixed;
    if (allHave({-gap - 1})) saved.side = Saved::Side::Before;
    if (allHave({gap - 1})) saved.side = Saved::Side::After;
    if (allHave({gap, true})) saved.side = Saved::Side::Pivot;
  }
}

void addSaves(Action& action, int statement, const StepScope& scope) {
  const Placement placement = scope.placement(statement, scope.valuesOf(statement));
  std::vector<Expr> before;
  std::vector<Expr> after;
  for (int k = 0; k < count(scope.saved); ++k) {
    const Saved& saved = scope.saved[k];
    if (saved.side != Saved::Side::Pivot) continue;
    const Expr value =
        scope.rewritten(*saved.pivot.written, statement, placement, action).value_or(Expr());
    StepScope reader = scope;
    reader.staged.clear();
    for (const Saved::Side side : {Saved::Side::Before, Saved::Side::After}) {
      reader.saved = {saved};
      reader.saved[0].side = side;
      const Expr slot =
          reader.rewritten(*saved.step->kept, statement, placement, action).value_or(Expr());
      (side == Saved::Side::Before ? before : after).push_back(assignment(slot, value));
    }
  }
  if (before.empty()) return;
  before.push_back(std::move(action.body));
  append(before, std::move(after));
  action.body = {.operands = std::move(before)};
}

} // namespace polyloom
