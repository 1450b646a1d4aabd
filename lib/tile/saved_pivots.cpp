#include "tile/shapes.hpp"

#include "deps/pivots.hpp"
#include "tile/update.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// An output loop of the update, and where its instances lie relative to their block's pivots.
struct Axis {
  Values row;
  Affine gap;
  Conjunction before;
  Conjunction within;
};

/// Gives the instances of `site` to parts with these conditions, each planned by `plan`.
Nodes inParts(const Site& site, const std::vector<Conjunction>& conditions,
              const std::function<Nodes(Site, int)>& plan) {
  const int s = site.nest().statements()[0];
  const auto members = listOf(conditions, [&](const Conjunction& x) { return Members{{s, x}}; });
  const Partition partition = site.nest().partition(members);
  Nodes parts;
  for (int p = 0; p < count(members); ++p)
    if (!partition.parts[p].pieces().empty())
      parts.push_back(partWith(members[p], plan(site.at(partition.parts[p]), p)));
  return site.above(std::move(parts));
}

/// One step's loops from `level` on, with the pivot first in those that `hasPivot`.
Nodes pivotsFirst(Site site, const std::vector<Axis>& axes, std::vector<bool> hasPivot, int level) {
  if (level == count(axes)) return site.above({});
  if (hasPivot[level]) {
    hasPivot[level] = false;
    return inParts(site, {{{axes[level].gap, true}}, {}}, [&](Site part, int) {
      return pivotsFirst(std::move(part), axes, hasPivot, level);
    });
  }
  site.loop(axes[level].row, level + 1 == count(axes) ? Node::Mode::Vector : Node::Mode::Serial);
  return pivotsFirst(std::move(site), axes, std::move(hasPivot), level + 1);
}

/// One part of the cross: the instances that lie among the block's pivots along the axes that
/// `hasPivot`. Along the other axis it runs in parallel strips.
Nodes crossOf(Site site, const Values& step, const std::vector<Axis>& axes,
              const std::vector<bool>& hasPivot) {
  if (!hasPivot[0]) site.tiles(axes[0].row, cost::pivotSteps / 2, true);
  if (!hasPivot[1]) site.tiles(axes[1].row, cost::pivotSteps, true);
  site.loop(step);
  return pivotsFirst(std::move(site), axes, hasPivot, 0);
}

bool isLegal(const Site& site, const Nodes& nodes);

bool areLegalParts(const Site& site, const Nodes& parts) {
  const Partition partition = site.nest().partition(parts);
  for (int p = 0; p < count(parts); ++p)
    if (!isLegal(site.at(partition.parts[p]), parts[p].children)) return false;
  return partition.backward.empty();
}

/// Whether `nodes` respect the dependences at `site`. It stops at the first buffer or run-time
/// tile, below which `contraction` has made sure of that.
bool isLegal(const Site& site, const Nodes& nodes) {
  if (nodes.empty() || site.nest().live().empty()) return true;
  const Node& node = nodes[0];
  if (node.kind == Node::Kind::Part) return areLegalParts(site, nodes);
  if (node.kind != Node::Kind::Loop || node.size.isSet()) return true;
  const Nest& nest = site.nest();
  return (node.mode == Node::Mode::Serial ? nest.isForward(node.values)
                                          : nest.isParallel(node.values)) &&
         isLegal(site.at(nest.inside(node.values)), node.children);
}

} // namespace

std::optional<Nodes> savedPivots(Site site) {
  const std::vector<int> all = site.nest().statements();
  const int s = all[0];
  if (site.job().options.isPlain || all.size() > 1 || !site.hasThreads() ||
      site.freeCounters(s).size() != 3)
    return std::nullopt;
  const std::optional<Update> update = updateOf(site, site.rows(), s);
  if (!update || update->outputs.size() != 2 || update->sums[0].row != site.nextRow())
    return std::nullopt;
  const Values& step = update->sums[0].row;
  const Quasi first = cost::pivotSteps * floorDiv(step.at(s), cost::pivotSteps);
  site.explain("blocks of steps, whose pivots save their values for all the others");
  site.tiles(step, cost::pivotSteps, false);

  std::vector<Axis> axes;
  for (const Update::Loop& output : update->outputs)
    for (const Expr* read : elementsOf(site.statement(s))) {
      const std::optional<Pivot> pivot = pivotOf(site.region(), site.statement(s), *read);
      if (!pivot || pivot->counter != output.counter) continue;
      if (!site.save(s, *read, *pivot, axes.empty() ? "_rows" : "_columns")) return std::nullopt;
      const Quasi place = step.at(s) + pivot->gap - first;
      axes.push_back(
          {output.row, pivot->gap, {{-place - 1}}, {{place}, {-place + (cost::pivotSteps - 1)}}});
      break;
    }
  if (axes.size() != 2) return std::nullopt;

  Conjunction both = axes[0].within;
  append(both, axes[1].within);
  Conjunction corner = axes[0].before;
  append(corner, axes[1].before);
  // The first three parts are the cross of the pivots' rows and columns; the others are its
  // quadrants.
  constexpr int crossParts = 3;
  bool hasBlocks = true;
  const Site block = site.below();
  Nodes nodes = inParts(
      block, {both, axes[0].within, axes[1].within, corner, axes[0].before, axes[1].before, {}},
      [&](Site part, int p) {
        if (p < crossParts) return crossOf(std::move(part), step, axes, {p != 2, p != 1});
        std::optional<Nodes> product = contraction(part);
        hasBlocks = hasBlocks && product;
        return product.value_or(Nodes());
      });
  if (!hasBlocks || !isLegal(block, nodes)) return std::nullopt;
  return site.above(std::move(nodes));
}

} // namespace polyloom
