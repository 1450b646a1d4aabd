#include "tile/shapes.hpp"

#include "tile/usage.hpp"

#include <set>

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// The search for the falling side of a diamond ends here.
constexpr int steepestSlope = 32;

/// Shifts for the statements that make `row` forward: the longest paths over the least distances.
std::optional<Values> shiftedForward(const Nest& nest, Values row) {
  std::map<std::pair<int, int>, Int> needs;
  for (const Live& live : nest.live()) {
    const std::optional<Int> least = live.pairs.lowerBound(nest.distance(live, row));
    if (!least) return std::nullopt;
    const auto [need, isNew] =
        needs.emplace(std::pair(live.dependence().source, live.dependence().target), -*least);
    need->second = std::max(need->second, -*least);
  }
  std::map<int, Int> shifts;
  for (int round = 0, changes = 1; changes > 0; ++round) {
    if (round > count(row)) return std::nullopt;
    changes = 0;
    for (const auto& [ends, need] : needs) {
      if (shifts[ends.second] >= shifts[ends.first] + need) continue;
      shifts[ends.second] = shifts[ends.first] + need;
      ++changes;
    }
  }
  for (auto& [s, value] : row) value = value + shifts[s];
  return row;
}

/// The falling side of a diamond: `slope · time − space`, with the least slope and shifts along
/// which no dependence runs backward.
std::optional<Values> mirrored(const Nest& nest, const Values& time, const Values& space) {
  for (int slope = 1; slope <= steepestSlope; slope += std::max(slope / 4 * 2, 1)) {
    Values row;
    for (const auto& [s, value] : space) row[s] = slope * time.at(s) - value;
    if (std::optional<Values> forward = shiftedForward(nest, row)) return forward;
  }
  return std::nullopt;
}

/// Whether, in one time step, the statements form sweeps in which the innermost row is parallel.
bool sweepsInParallel(const Nest& step, const Values& innermost) {
  return std::ranges::all_of(step.groups(true), [&](const std::vector<int>& group) {
    return step.only(group).isParallel(innermost);
  });
}

bool hasFewSteps(const Site& site, const Values& row) {
  const int s = site.deepest()[0];
  return site.isShorterThan(s, site.counterOf(s, row), cost::shortestTimeLoop);
}

/// The bytes of arrays that one point of space takes.
std::int64_t pointBytes(const Site& site) {
  std::set<int> arrays;
  for (const int s : site.deepest())
    for (const Expr* element : elementsOf(site.statement(s)))
      if (!element->operands.empty())
        arrays.insert(site.statement(s).accesses[element->access].array);
  return std::max(count(arrays), 1) * std::int64_t{elementBytes(site)};
}

/// The width of the diamonds along `row`, the first of `space` rows of space in the band.
std::int64_t diamondWidth(const Site& site, const Values& row, int space) {
  int dimensions = space;
  for (const int s : site.nest().statements())
    dimensions = std::max(dimensions, site.longLoops(s, cost::shortestSweep) - 1);
  const auto pointsIn = [&](std::int64_t cache, double share) {
    return shareOf(cache, share) / pointBytes(site);
  };
  if (dimensions == 1)
    return std::max<std::int64_t>(pointsIn(site.machine().level1Bytes, cost::lineDiamondShare), 2);
  // A plane whose inner loop is not in the band keeps whole rows, and so gets half as many.
  const std::int64_t usual = dimensions > 2 ? cost::solidDiamond
                             : space == 2   ? cost::planeDiamond
                                            : cost::planeDiamond / 2;
  const std::int64_t fitting =
      pointsIn(site.machine().level2Bytes, cost::level2Share) / cost::leastDiamondDepth;
  return sizeForCores(site, row, std::clamp<std::int64_t>(fitting, 2, usual),
                      dimensions == 2 ? cost::planeDiamondUnit : cost::solidDiamondUnit);
}

/// The columns of a tile in a plane, with which the fused steps and rows fit the level 1 cache.
std::int64_t planeColumns(const Site& site) {
  const std::int64_t columns =
      site.machine().level1Bytes / pointBytes(site) / cost::fusedSteps / cost::fusedRows;
  return std::max<std::int64_t>(columns / cost::planeColumnUnit, 1) * cost::planeColumnUnit;
}

} // namespace

// The scheduler has skewed the first row of space so that it rises with time. Its mirror image
// falls with time, and tiles of both are diamonds, of which a whole row can start at once.
std::optional<Nodes> timeTiles(Site site) {
  const std::vector<Values> band = site.band();
  const int space = count(band) - 1;
  if (space < 1 || !site.hasThreads()) return std::nullopt;
  if (hasFewSteps(site, band[0])) return std::nullopt;
  const Nest step = site.nest().inside(band[0]);
  if (!sweepsInParallel(step, band.back()) || !sweepsInParallel(step, band[1])) return std::nullopt;
  const std::optional<Values> mirror = mirrored(site.nest(), band[0], band[1]);
  if (!mirror) return std::nullopt;

  const std::int64_t width = diamondWidth(site, band[1], space);
  const std::int64_t depth = space == 2 ? planeColumns(site) : cost::solidDiamond / 2;
  // Tiles of the second row of space can join the waves, which makes them wider. That costs each
  // core about a third of its speed, so it is done only where cores would be idle.
  const bool widens = space > 1 && !site.job().isAsynchronous && !site.job().options.isPlain &&
                      site.machine().cores > cost::fewCores && starvesCores(site, band[1], width);
  site.explain(site.job().isAsynchronous
                   ? "diamonds of time and space"
                   : "diamonds of time and space: those of one wave are independent");
  const Values rising = tilesOf(band[1], width);
  const Values falling = tilesOf(*mirror, width);
  if (widens ? !site.wavefront({rising, tilesOf(band[2], depth), falling},
                               {"rising", tileName(site, band[2]), "falling"})
             : !site.wavefront({rising, falling}, {"rising", "falling"}))
    return std::nullopt;
  const int lastTiled = space == 2 ? space : space - 1;
  for (int r = widens ? 3 : 2; r <= lastTiled; ++r) site.tiles(band[r], depth, false);
  site.enterTile();
  if (space == 2) {
    site.explain("two steps on four rows stay in the level 1 cache");
    site.tiles(band[0], cost::fusedSteps, false);
    site.tiles(band[1], cost::fusedRows, false);
  }
  site.loop(band[0]);
  return inGroups(site, site.nest().groups(true));
}

std::optional<Nodes> wavefrontTiles(Site site) {
  const std::vector<Values> band = site.band();
  if (band.size() < 2 || !site.hasThreads() || hasFewSteps(site, band[0])) return std::nullopt;
  const bool isInnermost = site.loopsLeft() == count(band);
  const bool isPlane = band.size() == 2 && isInnermost;
  // A wave has no more tiles than fit along the shorter side, so many cores need smaller tiles.
  const int crowding = std::clamp(site.machine().cores / cost::fewCores, 1, cost::mostCrowding);
  const std::int64_t height = isPlane                         ? cost::planeWaveHeight
                              : crowding > cost::highCrowding ? cost::solidWaveHeight / 2
                                                              : cost::solidWaveHeight;
  const std::int64_t width =
      isPlane ? cost::planeWaveWidth / crowding
              : sizeForCores(site, band[1], cost::solidWaveWidth, cost::solidWaveHeight);
  site.explain(site.job().isAsynchronous ? "a pipeline of tiles" : "waves of independent tiles");
  if (!site.wavefront({tilesOf(band[0], height), tilesOf(band[1], isInnermost ? width : height)},
                      {tileName(site, band[0]), tileName(site, band[1])}))
    return std::nullopt;
  site.enterTile();
  return inSerialTile(std::move(site));
}

Nodes inSerialTile(Site site) {
  const std::vector<Values> band = site.band();
  if (band.size() < 2 || site.loopsLeft() != count(band)) return planned(site);
  if (sweepsInParallel(site.nest().inside(band[0]), band.back())) {
    site.loop(band[0]);
    return inGroups(site, site.nest().groups(true));
  }
  for (int r = 0; r + 2 < count(band); ++r) site.loop(band[r]);

  const std::vector<Values> plane = site.band();
  if (plane.size() != 2 || sweepsInParallel(site.nest().inside(plane[0]), plane[1]))
    return planned(site);
  const bool isReal =
      std::ranges::any_of(elementsOf(site.statement(site.deepest()[0])),
                          [](const Expr* element) { return !element->type.isInteger(); });
  site.explain("skewed rows, interleaved to overlap their recurrences");
  site.loop(plane[0], Mode::Serial, isReal ? cost::latencyChains : cost::integerChains);
  site.loop(plane[0] + plane[1]);
  return planned(site);
}

} // namespace polyloom
