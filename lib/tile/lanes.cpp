#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// A strip that streams through a matrix is this wide, so that the hardware prefetches its rows.
constexpr int streamBytes = 1024;
constexpr int stripsPerTask = 4;
constexpr int accumulatedRows = 8;

class Sinker {
public:
  Sinker(const Values& row, std::string name, bool isNarrow)
      : row_(row), name_(std::move(name)), isNarrow_(isNarrow) {}

  /// The nest of `site` is that of one lane.
  [[nodiscard]] Nodes sunk(Site site, bool isNewGroup) const {
    const std::optional<Values> row = site.nextRow();
    if (!row || !hasLoops(site)) {
      Node loop{.kind = Node::Kind::Loop, .name = name_, .mode = Mode::Vector};
      for (const int s : site.nest().statements()) loop.values[s] = row_.at(s);
      loop.children = planned(site.at(site.nest()));
      return site.above({std::move(loop)});
    }
    if (const auto groups = groupsAt(site, *row); groups.size() > 1)
      return site.above(parts(site, groups));
    if (isNewGroup && isNarrow_) holdSums(site, {name_});
    const int s = site.deepest()[0];
    const Expr* element = updatedElement(site.statement(s));
    const bool accumulates = !isNarrow_ && row->size() == 1 && site.freeCounters(s).size() == 1 &&
                             element != nullptr &&
                             !variesWith(site.job(), s, *element, site.counterOf(s, *row));
    const Mode mode = site.unrollsWhole() && !accumulates ? Mode::Unrolled : Mode::Serial;
    site.loop(*row, mode, accumulates ? accumulatedRows : 1);
    return sunk(std::move(site), false);
  }

private:
  static bool hasLoops(const Site& site) { return !site.freeCounters(site.deepest()[0]).empty(); }

  /// Neighbours without loops share one loop over the lanes.
  [[nodiscard]] Nodes parts(const Site& site, const std::vector<std::vector<int>>& groups) const {
    std::vector<std::vector<int>> merged;
    bool wasFlat = false;
    for (const std::vector<int>& group : groups) {
      const bool isFlat = !hasLoops(site.at(site.nest().only(group)));
      append(isFlat && wasFlat ? merged.back() : merged.emplace_back(), group);
      wasFlat = isFlat;
    }
    Nodes result;
    for (const std::vector<int>& group : merged)
      result.push_back(partOf(group, sunk(site.at(site.nest().only(group)), true)));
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
      if (temporaryOf(site.job(), s, *element) != nullptr) continue;
      const auto isFar = [&](int counter) {
        return counter == lane || strideOf(site.job(), s, *element, counter) == Stride::Far;
      };
      const Stride stride = strideOf(site.job(), s, *element, lane);
      if (stride == Stride::Far) return false;
      walksColumns = walksColumns ||
                     (stride == Stride::Unit && std::ranges::all_of(site.freeCounters(s), isFar));
    }
  }
  return walksColumns;
}

/// Elements that the lanes would gather again in each iteration of a loop below are gathered once.
void packOperands(Site& site, const Values& row, const Nodes& below) {
  for (const int s : site.deepest()) {
    const int lane = site.counterOf(s, row);
    for (const Expr* element : elementsOf(site.statement(s))) {
      std::vector<int> moving = site.freeCounters(s);
      const auto isStill = [&](int counter) {
        return !variesWith(site.job(), s, *element, counter);
      };
      if (strideOf(site.job(), s, *element, lane) != Stride::Far ||
          std::erase_if(moving, isStill) == 0 || moving.size() > 2)
        continue;
      packAlong(site, s, *element, below);
    }
  }
}

} // namespace

Nodes lanes(Site site, const Values& row, int width) {
  const int bytes = std::max(elementBytes(site), 4);
  const bool isNarrow = width > 0 || !streams(site, row);
  constexpr int light = 4;
  constexpr int heavy = 24;
  const int operations = operationsOf(site);
  const int vectors = operations <= light ? 8 : operations >= heavy && bytes == 8 ? 4 : 2;
  const int stream = operations <= light * 2 ? streamBytes : streamBytes / 2;
  if (width == 0)
    width = std::max((isNarrow ? vectors * site.machine().vectorBytes : stream) / bytes, 1);
  const int vector = std::max(site.machine().vectorBytes / bytes, 1);
  if (!isNarrow) width = static_cast<int>(sizeForCores(site, row, width, 4 * vector));
  site.explain("strips of " + std::to_string(width) + " independent iterations, as vector lanes");
  if (isNarrow && site.hasThreads() && operations <= light &&
      !starvesCores(site, row, width * stripsPerTask))
    site.tiles(row, std::int64_t{width} * stripsPerTask, true);
  site.tiles(row, width, site.hasThreads());
  site.enterTile();
  const std::string name = site.reserve(row);
  Nodes below = Sinker(row, name, isNarrow).sunk(site.at(site.nest().inside(row)), true);
  if (isNarrow) {
    packOperands(site, row, below);
    site.add({.kind = Node::Kind::Full, .loops = {name}});
  }
  return site.above(std::move(below));
}

} // namespace polyloom
