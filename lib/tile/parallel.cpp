#include "tile/shapes.hpp"

#include "model/cost.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// Operations in one task of a loop without inner loops.
constexpr int taskOperations = 32768;
/// Independent scalar chains that hide the latency of a floating-point operation.
constexpr int chains = 8;
constexpr int transposedTile = 32;

/// What the loops below a parallel row offer one statement.
struct Inner {
  /// The counter of a loop that can run in vectors, or -1.
  int vector = -1;
  /// Whether that takes reordering a reduction.
  bool reduces = false;
};

Inner innerOf(Site site, int s) {
  site = site.at(site.nest().only({s}));
  Inner best;
  while (const std::optional<Values> row = site.nextRow()) {
    const int counter = site.counterOf(s, *row);
    const Strides strides = stridesOf(site.job(), s, counter);
    const bool isLong = site.constantLength(s, counter).value_or(chains) >= chains;
    if (isLong && strides.unit >= strides.far && site.nest().withoutReductions().isParallel(*row)) {
      const bool reduces = !site.nest().isParallel(*row);
      if (!reduces || best.vector < 0 || best.reduces) best = {counter, reduces};
    }
    site.loop(*row);
  }
  return best;
}

/// Whether a cycle of dependences between statements keeps the loop of `counter` serial.
bool isInRecurrence(Site site, int s, int counter) {
  while (const std::optional<Values> row = site.nextRow()) {
    for (const std::vector<int>& group :
         isConstant(*row) ? groupsBy(*row) : site.nest().groups(true))
      if (contains(group, s)) site = site.at(site.nest().only(group));
    if (site.counterOf(s, *row) == counter)
      return !site.nest().withoutReductions().isParallel(*row);
    if (!isConstant(*row)) site.loop(*row);
  }
  return false;
}

/// Whether lanes along `row` mostly load adjacent elements, or compute enough to pay for gathering.
bool suitsLanes(const Site& site, const Values& row) {
  int unit = 0;
  int far = 0;
  for (const int s : site.deepest()) {
    const int counter = site.counterOf(s, row);
    if (counter < 0 || site.constantLength(s, counter).value_or(chains) < chains) return false;
    for (const Expr* element : elementsOf(site.statement(s))) {
      if (temporaryOf(site.job(), s, *element) != nullptr) continue;
      const auto moves = [&](int other) { return variesWith(site.job(), s, *element, other); };
      const Stride stride = strideOf(site.job(), s, *element, counter);
      unit += static_cast<int>(stride == Stride::Unit &&
                               std::ranges::count_if(site.freeCounters(s), moves) > 1);
      const auto reuses = [&](int other) {
        return !moves(other) && site.constantLength(s, other).value_or(chains) >= chains;
      };
      const bool isPacked = std::ranges::any_of(site.freeCounters(s), reuses) &&
                            std::ranges::count_if(site.freeCounters(s), moves) <= 2;
      far += static_cast<int>(stride == Stride::Far && !isPacked);
    }
  }
  return far == 0 || unit > far || operationsOf(site) >= 5 * far;
}

bool callsFunctions(const Site& site) {
  return std::ranges::any_of(site.deepest(), [&](int s) {
    return anyExpr(site.statement(s).body, [](const Expr& part) {
      return part.kind == Expr::Kind::For || part.kind == Expr::Kind::DoWhile;
    });
  });
}

Nodes innermost(Site site, const Values& row) {
  const int operations = operationsOf(site);
  constexpr int heavy = 20;
  if (site.hasThreads() && (!site.isRepeated() || operations >= heavy)) {
    int chunk = taskOperations;
    while (chunk > transposedTile && chunk * operations > taskOperations) chunk /= 2;
    site.tiles(row, chunk, true);
  }
  const int s = site.deepest()[0];
  const int counter = site.counterOf(s, row);
  const bool isShort = counter >= 0 && site.constantLength(s, counter).value_or(chains) < 4;
  const Mode scalar = isShort ? Mode::Unrolled : Mode::Serial;
  site.loop(row, isShort || callsFunctions(site) ? scalar : Mode::Vector);
  return planned(site);
}

Nodes interleaved(Site site, const Values& row, int jam) {
  if (site.hasThreads()) site.tiles(row, std::int64_t{2} * chains, true);
  site.loop(row, Mode::Serial, site.isJammed() ? 1 : jam);
  return planned(site);
}

/// Whether the two rows each have elements that are adjacent along them, and far along the other.
bool transposes(const Site& site, const Values& row, const Values& other) {
  return std::ranges::any_of(site.deepest(), [&](int s) {
    return std::ranges::any_of(elementsOf(site.statement(s)), [&](const Expr* element) {
      return temporaryOf(site.job(), s, *element) == nullptr &&
             strideOf(site.job(), s, *element, site.counterOf(s, row)) == Stride::Unit &&
             strideOf(site.job(), s, *element, site.counterOf(s, other)) == Stride::Far;
    });
  });
}

/// A row around loops that run in vectors.
Nodes outer(Site site, const Values& row) {
  const std::vector<Values> band = site.band();
  const int depth = count(site.freeCounters(site.deepest()[0]));
  const bool hasSecond = band.size() > 1 && band[0] == row && site.nest().isParallel(band[1]);
  if (depth == 2 && hasSecond && !site.isInTile() && transposes(site, row, band[1])) {
    site.tiles(row, transposedTile, true);
    site.tiles(band[1], transposedTile, false);
    site.enterTile();
    site.loop(row);
    return planned(site);
  }
  const bool shares = std::ranges::any_of(
      site.deepest(), [&](int s) { return sharesReads(site.job(), s, site.counterOf(s, row)); });
  constexpr int light = 8;
  if (depth == 2 && shares && site.deepest().size() == 1)
    return interleaved(site, row, operationsOf(site) <= light ? 4 : 2);
  if (site.hasThreads() && depth > 2 && hasSecond) {
    site.tiles(row, 1, true);
    const Site inner = site.at(site.nest().inside(band[1]));
    const int s = site.deepest()[0];
    if (const Inner below = innerOf(inner, s);
        below.vector >= 0 && !below.reduces && !isInRecurrence(inner, s, below.vector))
      site.tiles(band[1], depth == 3 ? 2 * chains : 1, true);
  } else if (site.hasThreads()) {
    site.tiles(row, depth > 2 ? 1 : chains, true);
    if (depth <= 2) site.loop(row);
  } else {
    site.loop(row);
  }
  return planned(site);
}

} // namespace

Nodes parallelNest(Site site, const Values& row) {
  const Site inside = site.at(site.nest().inside(row));
  const std::vector<int> deepest = inside.deepest();
  const bool isLanes = suitsLanes(site, row);
  if (inside.freeCounters(deepest[0]).empty() || (inside.unrollsWhole() && isLanes))
    return innermost(site, row);
  const auto isShort = [&](int counter) {
    return site.constantLength(deepest[0], counter).value_or(chains) < chains;
  };
  if (inside.unrollsWhole() || callsFunctions(site) ||
      (!isLanes && std::ranges::all_of(inside.freeCounters(deepest[0]), isShort)))
    return outer(site, row);

  // Once a pivot is cut out, the loop below runs in vectors.
  if (inside.freeCounters(deepest[0]).size() == 1 &&
      stridesOf(site.job(), deepest[0], inside.freeCounters(deepest[0])[0]).far == 0 &&
      splitAtPivot(inside))
    return outer(site, row);
  bool hasVectors = true;
  bool hasParallel = true;
  for (const int s : deepest) {
    const Inner inner = innerOf(inside, s);
    const bool runs = inner.vector >= 0 && !isInRecurrence(inside, s, inner.vector);
    hasVectors = hasVectors && runs;
    hasParallel = hasParallel && runs && !inner.reduces;
  }
  if (hasParallel) return outer(site, row);
  // A parallel row further in may make better lanes.
  if (const std::optional<Values> next = inside.nextRow();
      next && !isConstant(*next) && inside.nest().isParallel(*next) &&
      inside.freeCounters(deepest[0]).size() > 1 && (!isLanes || suitsLanes(inside, *next)))
    return outer(site, row);
  if (isLanes && !site.isJammed()) return lanes(site, row);
  return hasVectors ? outer(site, row) : interleaved(site, row, chains);
}

} // namespace polyloom
