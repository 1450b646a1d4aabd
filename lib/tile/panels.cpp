#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// The row of the columns that a step updates in parallel. A statement without such a loop stands
/// in the column of its step.
std::optional<Values> columnsOf(const Site& site, const Values& step) {
  const Site inside = site.inside(step);
  const std::optional<Values> next = inside.nextRow();
  if (!next || !isConstant(*next)) return std::nullopt;
  const int deepest = inside.deepest().back();
  const Expr* element = updatedElement(site.statement(deepest));
  if (element == nullptr || inside.freeCounters(deepest).size() != 2 ||
      variesWith(site, deepest, *element, site.counterOf(deepest, step)))
    return std::nullopt;
  for (const std::vector<int>& group : groupsBy(*next)) {
    if (!contains(group, deepest)) continue;
    const Site own = inside.only(group);
    std::optional<Values> columns = own.nextRow();
    if (!columns || !own.nest().isParallel(*columns) ||
        strideOf(site, deepest, *element, own.counterOf(deepest, *columns)) != Stride::Unit)
      break;
    columns->insert(step.begin(), step.end());
    if (site.nest().isForward(*columns)) return columns;
  }
  return std::nullopt;
}

/// The strips to the right of a panel. What they all read down a column is packed first.
Nodes trailingStrips(Site site, const Values& step, const Values& columns, int width) {
  Site strip = site.below();
  strip.tiles(columns, width, true);
  strip.loop(step);
  Nodes below = lanes(strip, columns, width);
  for (const int s : site.deepest())
    for (const Expr* element : elementsOf(site.statement(s)))
      if (element->operands.size() > 1 && temporaryOf(site, s, *element) == nullptr &&
          !variesWith(site, s, *element, site.counterOf(s, columns)))
        packAlong(site, s, *element, below);
  return site.above(std::move(below));
}

} // namespace

std::optional<Nodes> panels(Site site) {
  const Values step = site.nextRow().value_or(Values());
  if (!site.hasThreads() || site.loopsLeft() != 3) return std::nullopt;
  const std::optional<Values> columns = columnsOf(site, step);
  if (!columns) return std::nullopt;
  const int width =
      std::max(cost::panelStripBytes / std::max(elementBytes(site), cost::narrowestTileElement), 1);
  site.explain("a panel of steps, first on its own columns and then on strips of the others");
  site.tiles(step, width, false);

  std::vector<Members> members(2);
  for (const int s : site.nest().statements()) {
    members[0][s] = {{width * floorDiv(step.at(s), width) + (width - 1) - columns->at(s)}};
    if (columns->at(s) != step.at(s)) members[1][s] = {};
  }
  const Partition partition = site.nest().partition(members);
  const Site rest = site.at(partition.parts[1]);
  if (!partition.backward.empty() || partition.parts[0].pieces().empty() ||
      rest.nest().pieces().empty() || !rest.nest().isParallel(*columns))
    return std::nullopt;
  Site panel = site.at(partition.parts[0]);
  panel.enterTile();
  return site.above({partWith(members[0], planned(panel)),
                     partWith(members[1], trailingStrips(rest, step, *columns, width))});
}

} // namespace polyloom
