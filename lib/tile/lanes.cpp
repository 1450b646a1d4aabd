#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// Builds the loops of one lane, and puts the loop over the lanes innermost in each branch of them.
class Sinker {
public:
  Sinker(const Values& row, std::string name, bool isNarrow)
      : row_(row), name_(std::move(name)), isNarrow_(isNarrow) {}

  /// `site` has the instances of one lane. `isNewGroup` says that no loop has been added for them
  /// yet.
  [[nodiscard]] Nodes sunk(Site site, bool isNewGroup) const {
    const std::optional<Values> row = site.nextRow();
    if (!row || !hasLoops(site)) {
      Node loop{.kind = Node::Kind::Loop, .name = name_, .mode = Mode::Vector};
      for (const int s : site.nest().statements()) loop.values[s] = row_.at(s);
      loop.children = planned(site.below());
      return site.above({std::move(loop)});
    }
    if (const auto groups = groupsAt(site, *row); groups.size() > 1)
      return site.above(parts(site, groups));
    if (isNewGroup && isNarrow_) holdSums(site, {name_});
    const int s = site.deepest()[0];
    const Expr* element = updatedElement(site.statement(s));
    const bool accumulates = !isNarrow_ && row->size() == 1 && site.freeCounters(s).size() == 1 &&
                             element != nullptr &&
                             !variesWith(site, s, *element, site.counterOf(s, *row));
    const Mode mode = site.unrollsWhole() && !accumulates ? Mode::Unrolled : Mode::Serial;
    site.loop(*row, mode, accumulates ? cost::latencyChains : 1);
    return sunk(std::move(site), false);
  }

private:
  static bool hasLoops(const Site& site) { return site.loopsLeft() > 0; }

  /// Neighbours without loops share one loop over the lanes.
  [[nodiscard]] Nodes parts(const Site& site, const std::vector<std::vector<int>>& groups) const {
    std::vector<std::vector<int>> merged;
    bool wasFlat = false;
    for (const std::vector<int>& group : groups) {
      const bool isFlat = !hasLoops(site.only(group));
      append(isFlat && wasFlat ? merged.back() : merged.emplace_back(), group);
      wasFlat = isFlat;
    }
    Nodes result;
    for (const std::vector<int>& group : merged)
      result.push_back(partOf(group, sunk(site.only(group), true)));
    return result;
  }

  const Values& row_;
  std::string name_;
  bool isNarrow_;
};

/// Whether the strip walks down the columns of a matrix, using each element once.
bool streams(const Site& site, const Values& row) {
  bool walksColumns = false;
  for (const int s : site.deepest()) {
    const int lane = site.counterOf(s, row);
    for (const Expr* element : elementsOf(site.statement(s))) {
      if (temporaryOf(site, s, *element) != nullptr) continue;
      const auto isFar = [&](int counter) {
        return counter == lane || strideOf(site, s, *element, counter) == Stride::Far;
      };
      const Stride stride = strideOf(site, s, *element, lane);
      if (stride == Stride::Far) return false;
      walksColumns = walksColumns ||
                     (stride == Stride::Unit && std::ranges::all_of(site.freeCounters(s), isFar));
    }
  }
  return walksColumns;
}

/// Whether a statement waits for another element that it has just stored. Its latency then takes
/// more vectors to hide.
bool hasRecurrence(const Site& site) {
  return std::ranges::any_of(site.deepest(), [&](int s) {
    const std::vector<Access>& accesses = site.statement(s).accesses;
    return std::ranges::any_of(accesses, [&](const Access& store) {
      return store.writes() && std::ranges::any_of(accesses, [&](const Access& load) {
               return load.array == store.array && !load.writes();
             });
    });
  });
}

/// Elements that the lanes would gather again in each iteration of a loop below are gathered once.
void packOperands(Site& site, const Values& row, const Nodes& below) {
  for (const int s : site.deepest()) {
    const int lane = site.counterOf(s, row);
    for (const Expr* element : elementsOf(site.statement(s))) {
      std::vector<int> moving = site.freeCounters(s);
      const auto isStill = [&](int counter) { return !variesWith(site, s, *element, counter); };
      if (strideOf(site, s, *element, lane) != Stride::Far || std::erase_if(moving, isStill) == 0 ||
          moving.size() > 2)
        continue;
      packAlong(site, s, *element, below);
    }
  }
}

} // namespace

// A narrow strip is a few vectors wide, and keeps its sums and recurrences in registers. A strip
// that only streams down a matrix is wide instead, and updates its sums in memory with several rows
// at a time.
Nodes lanes(Site site, const Values& row, int width) {
  const int bytes = std::max(elementBytes(site), cost::narrowestLane);
  const bool isGiven = width > 0;
  const bool isNarrow = isGiven || !streams(site, row);
  const int operations = operationsOf(site);
  const int vectors =
      operations <= cost::lightLaneBody ? cost::vectorsOfLightBody
      : (operations >= cost::heavyLaneBody && bytes == sizeof(double)) || hasRecurrence(site)
          ? cost::vectorsOfHeavyBody
          : cost::vectorsOfOtherBody;
  const int stream =
      operations <= cost::lightStreamBody ? cost::streamBytes : cost::streamBytes / 2;
  if (width == 0)
    width = std::max((isNarrow ? vectors * site.machine().vectorBytes : stream) / bytes, 1);
  const int vector = std::max(site.machine().vectorBytes / bytes, 1);
  // A strip that is wider than the arrays would never be full.
  std::int64_t length = 0;
  for (const int s : site.nest().statements())
    if (const int lane = site.counterOf(s, row); lane >= 0)
      length = std::max(length, likelyLength(site, s, lane));
  while (isNarrow && !isGiven && length > 0 && width > std::max<std::int64_t>(length, vector))
    width /= 2;
  if (!isNarrow)
    width = static_cast<int>(sizeForCores(site, row, width, cost::narrowestStreamVectors * vector));
  site.explain("strips of " + std::to_string(width) + " independent iterations, as vector lanes");
  if (isNarrow && site.hasThreads() && operations <= cost::lightLaneBody &&
      !starvesCores(site, row, width * cost::stripsPerTask))
    site.tiles(row, std::int64_t{width} * cost::stripsPerTask, true);
  site.tiles(row, width, site.hasThreads());
  site.enterTile();
  const std::string name = site.reserve(row);
  Nodes below = Sinker(row, name, isNarrow).sunk(site.inside(row), true);
  if (isNarrow) {
    packOperands(site, row, below);
    site.add({.kind = Node::Kind::Full, .loops = {name}});
  }
  return site.above(std::move(below));
}

} // namespace polyloom
