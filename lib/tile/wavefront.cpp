#include "tile/shapes.hpp"

#include "tile/usage.hpp"

#include <set>

namespace polyloom {
namespace {

using Mode = Node::Mode;

constexpr int steepestSlope = 32;
/// The widths of diamonds in two and in more dimensions of space.
constexpr std::int64_t planeWidth = 64;
constexpr std::int64_t solidWidth = 24;
constexpr int fewCores = 4;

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

/// `slope · time − space` with shifts, forward for the least slope.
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

/// The most loops that a statement has here, without those that are short and constant.
int longCounters(const Site& site) {

  int most = 0;
  for (const int s : site.nest().statements()) {
    std::vector<int> counters = site.freeCounters(s);
    std::erase_if(counters, [&](int v) { return site.isShort(s, v); });
    most = std::max(most, count(counters));
  }
  return most;
}

bool hasFewSteps(const Site& site, const Values& row) {
  constexpr std::int64_t few = 4;
  const int s = site.deepest()[0];
  return site.constantLength(s, site.counterOf(s, row)).value_or(few) < few;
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

} // namespace

std::optional<Nodes> timeTiles(Site site) {
  const std::vector<Values> band = site.band();
  const int space = count(band) - 1;
  if (space < 1 || !site.hasThreads()) return std::nullopt;
  if (hasFewSteps(site, band[0])) return std::nullopt;
  const Nest step = site.nest().inside(band[0]);
  if (!sweepsInParallel(step, band.back()) || !sweepsInParallel(step, band[1])) return std::nullopt;
  const std::optional<Values> mirror = mirrored(site.nest(), band[0], band[1]);
  if (!mirror) return std::nullopt;

  const Machine& machine = site.machine();
  const int dimensions = std::max(space, longCounters(site) - 1);
  const std::int64_t points = machine.level2Bytes / 2 / pointBytes(site);
  std::int64_t width = machine.level1Bytes * 3 / 4 / pointBytes(site);
  if (dimensions == 2) width = space == 2 ? planeWidth : planeWidth / 2;
  if (dimensions > 2) width = solidWidth;
  width = std::max<std::int64_t>(dimensions == 1 ? width : std::min(width, points / 16), 2);
  if (dimensions > 1) width = sizeForCores(site, band[1], width, dimensions == 2 ? 16 : 12);
  const std::int64_t depth =
      space == 2 ? std::max<std::int64_t>(machine.level1Bytes / pointBytes(site) / 128, 1) * 16
                 : solidWidth / 2;
  // It costs a third of a core's speed, so it is only for cores that would be idle.
  const bool widens = space > 1 && !site.job().isAsynchronous && !site.job().options.isPlain &&
                      machine.cores > fewCores && starvesCores(site, band[1], width);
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
    site.tiles(band[0], 2, false);
    site.tiles(band[1], 4, false);
  }
  site.loop(band[0]);
  return inGroups(site, site.nest().groups(true));
}

std::optional<Nodes> wavefrontTiles(Site site) {
  const std::vector<Values> band = site.band();
  if (band.size() < 2 || !site.hasThreads() || hasFewSteps(site, band[0])) return std::nullopt;
  const bool isInnermost = count(site.freeCounters(site.deepest()[0])) == count(band);
  const bool isPlane = band.size() == 2 && isInnermost;
  // A wave has at most as many tiles as either side. Planes tend to be long.
  const int crowding = std::clamp(site.machine().cores / fewCores, 1, 16);
  const std::int64_t height = isPlane ? 96 : crowding > 4 ? 8 : 16;
  const std::int64_t width = isPlane ? 2048 / crowding : sizeForCores(site, band[1], 64, 16);
  site.explain(site.job().isAsynchronous ? "a pipeline of tiles" : "waves of independent tiles");
  if (!site.wavefront({tilesOf(band[0], height), tilesOf(band[1], isInnermost ? width : height)},
                      {tileName(site, band[0]), tileName(site, band[1])}))
    return std::nullopt;
  site.enterTile();
  return inSerialTile(std::move(site));
}

Nodes inSerialTile(Site site) {
  const std::vector<Values> band = site.band();
  if (band.size() < 2 || count(site.freeCounters(site.deepest()[0])) != count(band))
    return planned(site);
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
  site.loop(plane[0], Mode::Serial, isReal ? 8 : 3);
  site.loop(plane[0] + plane[1]);
  return planned(site);
}

} // namespace polyloom
