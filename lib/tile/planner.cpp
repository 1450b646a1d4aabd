#include "tile/shapes.hpp"

#include "sets/lattice.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// Whether some group would have a parallel loop next, once it is on its own.
bool gainsByDistribution(const Site& site, const std::vector<std::vector<int>>& groups) {
  return groups.size() > 1 && std::ranges::any_of(groups, [&](const std::vector<int>& group) {
           const Site own = site.only(group);
           const std::optional<Values> row = own.nextRow();
           return row && !isConstant(*row) && own.nest().isParallel(*row) &&
                  (site.hasThreads() || own.loopsLeft() == 1);
         });
}

/// Whether several iterations of `row` can update a vector before it is stored.
bool accumulatesVectors(const Site& site, const Values& row) {
  const std::vector<Values> band = site.band();
  const int s = site.nest().statements()[0];
  if (site.isJammed() || site.nest().statements().size() > 1 || band.size() != 2 ||
      site.freeCounters(s).size() != 2 || !site.nest().isParallel(band[1]))
    return false;
  // Within one iteration of `row`, a skewed inner row loses its skew.
  if (const auto inner = site.inside(row).nextRow(); !inner || !site.nest().isParallel(*inner))
    return false;
  const Expr* element = updatedElement(site.statement(s));
  return element != nullptr && !variesWith(site, s, *element, site.counterOf(s, row));
}

/// A row that no shape fits. It is unrolled if it is tiny, jammed if it updates a vector, and else
/// plain. A sum that it updates throughout is held in a scalar.
Nodes serialLoop(Site site, const Values& row) {
  if (site.unrollsWhole()) {
    if (!site.isUnrolled()) holdSums(site, {});
    site.loop(row, Mode::Unrolled);
  } else if (accumulatesVectors(site, row)) {
    site.loop(row, Mode::Serial, cost::jammedUpdates);
  } else {
    if (site.loopsLeft() == 1) holdSums(site, {});
    site.loop(row);
  }
  return planned(site);
}

/// Whether `row` takes long steps, through its factors or through the strides of its counters.
bool isSparse(const Site& site, const Values& row) {
  return std::ranges::any_of(site.nest().pieces(), [&](const Piece& piece) {
    return std::ranges::any_of(site.freeCounters(piece.statement), [&](int v) {
      const Int& factor = row.at(piece.statement).affine[v];
      const Int step = piece.domain.locals() > 0 ? latticeOf(piece.domain, v).step : 1;
      return abs(factor) * step > cost::longestTiledStep;
    });
  });
}

/// Tiles count values and not iterations, so those of a loop with a long step would be nearly
/// empty. If the band has such a loop, the next row stays untiled, until that loop lies outside.
std::optional<Nodes> sparseLoop(Site site, const Values& row) {
  const auto isSparseHere = [&](const Values& other) { return isSparse(site, other); };
  if (site.isInTile() || std::ranges::none_of(site.job().order, isSparseHere) ||
      std::ranges::none_of(site.band(), isSparseHere))
    return std::nullopt;
  site.loop(row, site.hasThreads() && site.nest().isParallel(row) ? Mode::Parallel : Mode::Serial);
  return planned(site);
}

/// Tries the shapes for the next row, those that gain most first:
///
/// 1. a contraction, which reuses data in registers, whether or not the row is parallel;
/// 2. a parallel row, here or further in the band, or after statements without this loop have left
/// it;
/// 3. for a serial row around parallel work, the shapes that keep its data in cache for several
/// steps;
/// 4. ways to make the row itself parallel: distribution, a reduction, turns, a cut at a pivot;
/// 5. strips and waves, which need no parallel row, but gain least.
///
/// Inside a cache tile, the shapes that make such tiles are skipped.
std::optional<Nodes> firstShapeThatFits(const Site& site, const Values& row) {
  if (std::optional<Nodes> nodes = sparseLoop(site, row)) return nodes;
  if (!site.isInTile())
    if (std::optional<Nodes> nodes = contraction(site)) return nodes;
  if (site.nest().isParallel(row)) return parallelNest(site, row);
  if (const auto groups = groupsAt(site, row);
      groups.size() > 1 && (site.isInTile() || site.band().size() == 1))
    return inGroups(site, groups);
  if (site.unrollsWhole()) return std::nullopt;
  if (!site.isInTile()) {
    const std::vector<Values> band = site.band();
    for (const Values& other : band)
      if (site.nest().isParallel(other)) return parallelNest(site, other);
    if (std::optional<Nodes> nodes = timeTiles(site)) return nodes;
    if (std::optional<Nodes> nodes = panels(site)) return nodes;
    if (std::optional<Nodes> nodes = savedPivots(site)) return nodes;
  }
  if (const auto groups = site.nest().groups(true); gainsByDistribution(site, groups))
    return inGroups(site, groups);
  if (std::optional<Nodes> nodes = reductionLoop(site)) return nodes;
  if (std::optional<Nodes> nodes = takingTurns(site, row)) return nodes;
  if (std::optional<Nodes> nodes = splitAtPivot(site)) return nodes;
  if (site.isInTile()) return std::nullopt;
  if (std::optional<Nodes> nodes = triangularStrips(site)) return nodes;
  return wavefrontTiles(site);
}

/// The shapes that let several sweeps find their data in cache.
std::optional<Nodes> fusedSweeps(const Site& site, const Values& row) {
  // The search for runs of sweeps takes time in the square of this.
  constexpr int mostStatements = 100;
  const TileOptions& options = site.job().options;
  if (!site.hasThreads() || options.isPlain || !options.sizes.empty() ||
      count(row) > mostStatements)
    return std::nullopt;
  if (std::optional<Nodes> nodes = sharedSweeps(site)) return nodes;
  return isConstant(row) ? fusedChain(site, groupsBy(row)) : std::nullopt;
}

/// Tiles of the user's sizes. Fixed ones get register blocks if they are neither tiny nor huge.
std::optional<Nodes> withGivenSizes(const Site& site) {
  const TileOptions& options = site.job().options;
  const auto suitsBlocks = [](int size) {
    return size >= cost::smallestBlockedTile && size <= cost::largestBlockedTile;
  };
  if (options.areRatios || std::ranges::all_of(options.sizes, suitsBlocks))
    if (std::optional<Nodes> nodes = contraction(site)) return nodes;
  return plainTiles(site);
}

} // namespace

std::vector<std::vector<int>> groupsBy(const Values& row) {
  std::map<Int, std::vector<int>> byValue;
  for (const auto& [s, value] : row) byValue[value.affine.constant()].push_back(s);
  return valuesIn(std::move(byValue));
}

void holdSums(Site& site, const std::vector<std::string>& loops) {
  for (const int s : site.deepest()) {
    const Expr* element = updatedElement(site.statement(s));
    if (element == nullptr || temporaryOf(site, s, *element) != nullptr) continue;
    const auto moves = [&](int counter) { return variesWith(site, s, *element, counter); };
    if (std::ranges::any_of(site.freeCounters(s), moves)) continue;
    if (std::optional<Node> hold = buffered(site, Node::Kind::Hold, s, *element, loops))
      site.add(std::move(*hold));
  }
}

std::vector<std::vector<int>> groupsAt(const Site& site, const Values& row) {
  if (isConstant(row)) return groupsBy(row);
  const auto isOutside = [&](int s) { return site.counterOf(s, row) < 0; };
  const std::vector<int> all = site.nest().statements();
  if (std::ranges::none_of(all, isOutside)) return {all};
  std::vector<std::vector<int>> groups;
  bool wasOutside = false;
  for (const std::vector<int>& group : site.nest().groups(false)) {
    const bool outside = std::ranges::all_of(group, isOutside);
    append(groups.empty() || outside != wasOutside ? groups.emplace_back() : groups.back(), group);
    wasOutside = outside;
  }
  return groups;
}

Nodes inGroups(const Site& site, const std::vector<std::vector<int>>& groups) {
  if (groups.size() == 1) return planned(site);
  Nodes parts;
  for (const std::vector<int>& group : groups)
    parts.push_back(partOf(group, planned(site.only(group))));
  return site.above(std::move(parts));
}

Nodes aroundPart(const Site& site, const std::vector<std::vector<int>>& groups, int first, int end,
                 const Node& part) {
  Nodes parts;
  const auto addGroups = [&](int from, int to) {
    std::vector<int> statements;
    for (int g = from; g < to; ++g) append(statements, groups[g]);
    if (!statements.empty()) parts.push_back(partOf(statements, planned(site.only(statements))));
  };
  addGroups(0, first);
  parts.push_back(part);
  addGroups(end, count(groups));
  return site.above(parts.size() == 1 ? part.children : parts);
}

Nodes planned(const Site& site) {
  const std::optional<Values> row = site.nextRow();
  if (!row) return site.above({});
  if (std::optional<Nodes> nodes = fusedSweeps(site, *row)) return *nodes;
  if (isConstant(*row)) return inGroups(site, groupsBy(*row));
  const bool hasSizes = !site.job().options.sizes.empty() && !site.isInTile();
  if (std::optional<Nodes> nodes = hasSizes ? withGivenSizes(site) : firstShapeThatFits(site, *row))
    return *nodes;
  return serialLoop(site, *row);
}

} // namespace polyloom
