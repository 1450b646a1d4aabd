#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// A sweep of a chain. `top` and `bottom` count the rows at the ends of a strip that need values
/// from the neighbouring strip.
struct Link {
  std::vector<int> statements;
  Int top;
  Int bottom;
};

/// The outer row of a group that is a parallel sweep over two long loops.
std::optional<Values> sweptRow(const Site& site) {
  std::optional<Values> row = site.nextRow();
  if (!row || isConstant(*row) || !site.nest().isParallel(*row)) return std::nullopt;
  for (const int s : site.nest().statements()) {
    const int counter = site.counterOf(s, *row);
    if (counter < 0 || site.isShorterThan(s, counter, cost::shortestSweep) ||
        stridesOf(site, s, counter).unit > 0)
      return std::nullopt;
  }
  for (const int s : site.deepest())
    if (site.longLoops(s, cost::shortestSweep) != 2) return std::nullopt;
  return row;
}

/// The link for `statements`, if they use the values of `chain` at rows nearby, and only there.
std::optional<Link> nextLink(const Site& site, const std::vector<Link>& chain,
                             const std::vector<int>& statements, const Values& rows) {
  Link link{statements};
  bool consumes = false;
  for (const Link& earlier : chain)
    for (const Live& live : site.nest().live()) {
      const Dependence& dependence = live.dependence();
      if (!contains(earlier.statements, dependence.source) ||
          !contains(statements, dependence.target))
        continue;
      const Quasi distance = site.nest().distance(live, rows);
      const std::optional<Int> least = live.pairs.lowerBound(distance);
      const std::optional<Int> most = live.pairs.upperBound(distance);
      if (!least || !most || live.binding.temporary >= 0) return std::nullopt;
      link.top = std::max(link.top, earlier.top + *most);
      link.bottom = std::max(link.bottom, earlier.bottom - *least);
      consumes = consumes || dependence.isFlow;
    }
  return consumes && link.top + link.bottom <= cost::widestChainBorder ? std::optional(link)
                                                                       : std::nullopt;
}

/// Cuts a strip into windows of a few rows. A link that reads later rows of an earlier link lags
/// behind it by as many.
Values windowsOf(const std::vector<Link>& chain, const Values& rows) {
  Values windows;
  for (const Link& link : chain)
    for (const int s : link.statements)
      windows[s] = floorDiv(rows.at(s) + link.bottom, cost::chainWindowRows);
  return windows;
}

/// The links one after another, within parallel strips and any `windows` in them.
std::optional<Nodes> inStrips(Site site, const std::vector<Link>& chain, const Values& strips,
                              const Values& windows, const std::string& note) {
  if (!site.nest().isParallel(strips)) return std::nullopt;
  site.explain(note);
  site.namedLoop("strip", strips, Node::Mode::Parallel);
  site.enterTile();
  if (!windows.empty() && site.nest().isForward(windows))
    site.namedLoop("window", windows, Node::Mode::Serial);
  Nodes parts;
  for (const Link& link : chain)
    if (const Site own = site.only(link.statements); !own.nest().pieces().empty())
      parts.push_back(partOf(link.statements, planned(own)));
  return site.above(std::move(parts));
}

/// First the rows of each strip that need nothing from another strip, and then the rows around the
/// borders.
std::optional<Nodes> stripsAndBorders(const Site& site, const std::vector<Link>& chain,
                                      const Values& rows) {
  std::vector<Members> members(2);
  Values borders;
  for (const Link& link : chain)
    for (const int s : link.statements) {
      const Quasi place = floorMod(rows.at(s), cost::chainRows);
      Conjunction& inside = members[0][s];
      if (link.top > 0) inside.push_back({place - link.top});
      if (link.bottom > 0) inside.push_back({-place + (cost::chainRows - 1 - link.bottom)});
      if (inside.empty()) continue;
      borders[s] = floorDiv(rows.at(s) + cost::chainRows / 2, cost::chainRows);
      const Quasi edge = rows.at(s) - cost::chainRows * borders[s];
      members[1][s] = {{edge + link.bottom}, {-edge + (link.top - 1)}};
    }
  if (borders.empty()) return std::nullopt;
  const Partition partition = site.nest().partition(members);
  if (!partition.backward.empty() || !partition.leftOut.empty()) return std::nullopt;
  const std::optional<Nodes> inner =
      inStrips(site.at(partition.parts[0]), chain, tilesOf(rows, cost::chainRows),
               windowsOf(chain, rows), "strips that go through all the sweeps while in cache");
  const std::optional<Nodes> outer =
      inStrips(site.at(partition.parts[1]), chain, borders, {}, "the borders between the strips");
  if (!inner || !outer) return std::nullopt;
  return Nodes{partWith(members[0], *inner), partWith(members[1], *outer)};
}

} // namespace

std::optional<Nodes> fusedChain(const Site& site, const std::vector<std::vector<int>>& groups) {
  for (int first = 0; first + 1 < count(groups); ++first) {
    std::vector<Link> chain;
    std::vector<int> statements;
    Values rows;
    for (int g = first; g < std::min(count(groups), first + cost::longestChain); ++g) {
      const std::optional<Values> row = sweptRow(site.only(groups[g]));
      if (!row) break;
      rows.insert(row->begin(), row->end());
      const std::optional<Link> link =
          chain.empty() ? Link{groups[g]} : nextLink(site, chain, groups[g], rows);
      if (!link) break;
      chain.push_back(*link);
      append(statements, groups[g]);
    }
    if (chain.size() < 2) continue;
    if (std::optional<Nodes> parts = stripsAndBorders(site.only(statements), chain, rows))
      return aroundPart(site, groups, first, first + count(chain),
                        partOf(statements, std::move(*parts)));
  }
  return std::nullopt;
}

} // namespace polyloom
