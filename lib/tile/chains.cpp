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

/// Whether threads can share out `row`, if each reduces on its own.
bool isSharable(const Site& site, const Values& row) {
  return site.nest().withoutReductions().withoutFolds().isParallel(row);
}

/// The outer row of a group that is a parallel sweep over two long loops. It may reduce to scalars.
std::optional<Values> sweptRow(const Site& site) {
  std::optional<Values> row = site.nextRow();
  if (!row || isConstant(*row) || !isSharable(site, *row)) return std::nullopt;
  if (Site held = site; !site.nest().isParallel(*row) && !holdReductions(held)) return std::nullopt;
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
  if (!site.nest().isParallel(strips) && !(isSharable(site, strips) && holdReductions(site)))
    return std::nullopt;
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
  const std::string note = "strips that go through all the sweeps while in cache";
  const Values strips = tilesOf(rows, cost::chainRows);
  // Sweeps without borders are apart only if one reduces, or if the schedule wants them so.
  if (borders.empty())
    return site.nest().isParallel(rows)
               ? std::nullopt
               : inStrips(site, chain, strips, windowsOf(chain, rows), note);
  const Partition partition = site.nest().partition(members);
  if (!partition.backward.empty() || !partition.leftOut.empty()) return std::nullopt;
  const std::optional<Nodes> inner =
      inStrips(site.at(partition.parts[0]), chain, strips, windowsOf(chain, rows), note);
  const std::optional<Nodes> outer =
      inStrips(site.at(partition.parts[1]), chain, borders, {}, "the borders between the strips");
  if (!inner || !outer) return std::nullopt;
  return Nodes{partWith(members[0], *inner), partWith(members[1], *outer)};
}

bool dependsOn(const Site& site, const std::vector<int>& later, const std::vector<int>& earlier) {
  return std::ranges::any_of(site.nest().live(), [&](const Live& live) {
    return contains(earlier, live.dependence().source) && contains(later, live.dependence().target);
  });
}

/// The sweeps that can follow each other from one group on. The groups without loops between them,
/// such as the start and the end of a reduction, move in front of the chain or behind it.
struct Chain {
  std::vector<Link> links;
  Values rows;
  std::vector<int> before;
  std::vector<int> statements;
  std::vector<int> after;
  /// The first group that is in none of these.
  int end = 0;
};

Chain chainFrom(const Site& site, const std::vector<std::vector<int>>& groups, int first) {
  Chain chain;
  Chain longer;
  for (int g = first; g < count(groups) && count(chain.links) < cost::longestChain; ++g) {
    const Site own = site.only(groups[g]);
    if (own.loopsLeft() == 0 && g > first) {
      const bool waits =
          dependsOn(site, groups[g], longer.statements) || dependsOn(site, groups[g], longer.after);
      append(waits ? longer.after : longer.before, groups[g]);
      continue;
    }
    const std::optional<Values> row = sweptRow(own);
    if (!row || dependsOn(site, groups[g], longer.after)) break;
    longer.rows.insert(row->begin(), row->end());
    const std::optional<Link> link =
        g == first ? Link{groups[g]} : nextLink(site, chain.links, groups[g], longer.rows);
    // Borders run late, which would reorder a minimum or a maximum.
    if (!link || (link->top + link->bottom > 0 && !own.nest().isParallel(*row))) break;
    longer.links.push_back(*link);
    append(longer.statements, groups[g]);
    longer.end = g + 1;
    chain = longer;
  }
  return chain;
}

} // namespace

std::optional<Nodes> fusedChain(const Site& site, const std::vector<std::vector<int>>& groups) {
  for (int first = 0; first + 1 < count(groups); ++first) {
    const Chain chain = chainFrom(site, groups, first);
    if (chain.links.size() < 2) continue;
    std::optional<Nodes> parts =
        stripsAndBorders(site.only(chain.statements), chain.links, chain.rows);
    if (!parts) continue;
    std::vector<std::vector<int>> moved(groups.begin(), groups.begin() + first);
    append(moved, std::vector{chain.before, chain.statements, chain.after});
    moved.insert(moved.end(), groups.begin() + chain.end, groups.end());
    return aroundPart(site, moved, first + 1, first + 2,
                      partOf(chain.statements, std::move(*parts)));
  }
  return std::nullopt;
}

} // namespace polyloom
