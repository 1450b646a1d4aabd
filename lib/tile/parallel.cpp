#include "tile/shapes.hpp"

#include "model/cost.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// The best loop for vectors that a statement has below a parallel row.
struct VectorLoop {
  /// -1 if there is none.
  int counter = -1;
  /// Whether it runs in vectors only if a reduction is reordered.
  bool reduces = false;
};

/// Takes the innermost loop that is long, parallel for `s` alone, and mostly moves through adjacent
/// elements. One that reorders no reduction is preferred.
VectorLoop vectorLoopOf(Site site, int s) {
  site = site.only({s});
  VectorLoop best;
  while (const std::optional<Values> row = site.nextRow()) {
    const int counter = site.counterOf(s, *row);
    const Strides strides = stridesOf(site, s, counter);
    const bool isLong = !site.isShorterThan(s, counter, cost::shortestLaneLoop);
    if (isLong && strides.unit >= strides.far && site.nest().withoutReductions().isParallel(*row)) {
      const bool reduces = !site.nest().isParallel(*row);
      if (!reduces || best.counter < 0 || best.reduces) best = {counter, reduces};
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
      if (contains(group, s)) site = site.only(group);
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
    if (counter < 0 || site.isShorterThan(s, counter, cost::shortestLaneLoop)) return false;
    for (const Expr* element : elementsOf(site.statement(s))) {
      if (temporaryOf(site, s, *element) != nullptr) continue;
      const auto moves = [&](int other) { return variesWith(site, s, *element, other); };
      const Stride stride = strideOf(site, s, *element, counter);
      unit += static_cast<int>(stride == Stride::Unit &&
                               std::ranges::count_if(site.freeCounters(s), moves) > 1);
      const auto reuses = [&](int other) {
        return !moves(other) && !site.isShorterThan(s, other, cost::shortestLaneLoop);
      };
      const bool isPacked = std::ranges::any_of(site.freeCounters(s), reuses) &&
                            std::ranges::count_if(site.freeCounters(s), moves) <= 2;
      far += static_cast<int>(stride == Stride::Far && !isPacked);
    }
  }
  return far == 0 || unit > far || operationsOf(site) >= cost::gather * far;
}

/// Whether one of the deepest statements holds a loop that is not affine, which rules out vectors.
bool hasLoopsInStatements(const Site& site) {
  return std::ranges::any_of(site.deepest(), [&](int s) {
    return anyExpr(site.statement(s).body, [](const Expr& part) {
      return part.kind == Expr::Kind::For || part.kind == Expr::Kind::DoWhile;
    });
  });
}

/// Whether data chooses the elements of a work array. Lanes would each need a copy, and gather.
bool indexesWorkArray(const Site& site) {
  return std::ranges::any_of(site.nest().statements(), [&site](int s) {
    return anyExpr(site.statement(s).body, [&](const Expr& part) {
      return part.kind == Expr::Kind::Element && !part.operands.empty() &&
             !affineSubscripts(site.region(), site.statement(s).accesses[part.access]) &&
             temporaryOf(site, s, part) != nullptr;
    });
  });
}

/// A parallel row with no loop inside it: chunks on threads, each in vectors. Inside a serial loop
/// the threads would start many times, which only a heavy body pays for.
Nodes asInnermostLoop(Site site, const Values& row) {
  const int operations = operationsOf(site);
  const auto multipliesMatrices = [&](int s) {
    return site.statement(s).body.text == sectionAssignment;
  };
  if (std::ranges::any_of(site.deepest(), multipliesMatrices)) {
    site.loop(row, site.hasThreads() ? Mode::Parallel : Mode::Serial);
    return planned(site);
  }
  if (site.hasThreads() && (!site.isRepeated() || operations >= cost::heavyInnermostBody)) {
    int chunk = cost::taskOperations;
    while (chunk > cost::shortestTask && chunk * operations > cost::taskOperations) chunk /= 2;
    site.tiles(row, chunk, true);
  }
  const int s = site.deepest()[0];
  const int counter = site.counterOf(s, row);
  const bool isShort = counter >= 0 && site.isShorterThan(s, counter, cost::shortestVectorLoop);
  const Mode scalar = isShort ? Mode::Unrolled : Mode::Serial;
  site.loop(row, isShort || hasLoopsInStatements(site) ? scalar : Mode::Vector);
  return planned(site);
}

/// Tasks of rows, of which `jam` at a time go through the inner loops together.
Nodes interleaved(Site site, const Values& row, int jam) {
  if (site.hasThreads()) site.tiles(row, cost::tallTaskRows, true);
  site.loop(row, Mode::Serial, site.isJammed() ? 1 : jam);
  return planned(site);
}

/// Whether some element is adjacent along `row` but far along `other`, the loop inside it.
bool transposes(const Site& site, const Values& row, const Values& other) {
  return std::ranges::any_of(site.deepest(), [&](int s) {
    return std::ranges::any_of(elementsOf(site.statement(s)), [&](const Expr* element) {
      return temporaryOf(site, s, *element) == nullptr &&
             strideOf(site, s, *element, site.counterOf(s, row)) == Stride::Unit &&
             strideOf(site, s, *element, site.counterOf(s, other)) == Stride::Far;
    });
  });
}

/// A parallel row whose inner loops are planned by themselves. A transposition gets square tiles,
/// and a stencil jammed rows. In a deep nest the next parallel row joins this one on the threads.
Nodes aroundInnerLoops(Site site, const Values& row) {
  const std::vector<Values> band = site.band();
  const int depth = site.loopsLeft();
  const bool hasSecond = band.size() > 1 && band[0] == row && site.nest().isParallel(band[1]);
  if (depth == 2 && hasSecond && !site.isInTile() && transposes(site, row, band[1])) {
    site.tiles(row, cost::transposedTile, true);
    site.tiles(band[1], cost::transposedTile, false);
    site.enterTile();
    site.loop(row);
    return planned(site);
  }
  const bool shares = std::ranges::any_of(
      site.deepest(), [&](int s) { return sharesReads(site, s, site.counterOf(s, row)); });
  // Rows behind several tables are short, and their pointers cost more than jamming saves.
  const bool hasDeepTables = std::ranges::any_of(
      site.region().arrays, [](const Array& array) { return array.tableDims > 1; });
  if (depth == 2 && shares && !hasDeepTables && site.deepest().size() == 1)
    return interleaved(site, row,
                       operationsOf(site) <= cost::lightStencil ? cost::stencilRows
                                                                : cost::stencilRows / 2);
  if (site.hasThreads() && depth > 2 && hasSecond) {
    site.tiles(row, 1, true);
    const Site inner = site.inside(band[1]);
    const int s = site.deepest()[0];
    if (const VectorLoop below = vectorLoopOf(inner, s);
        below.counter >= 0 && !below.reduces && !isInRecurrence(inner, s, below.counter))
      site.tiles(band[1], depth == 3 ? cost::tallTaskRows : 1, true);
  } else if (site.hasThreads()) {
    site.tiles(row, depth > 2 ? 1 : cost::taskRows, true);
    if (depth <= 2) site.loop(row);
  } else {
    site.loop(row);
  }
  return planned(site);
}

} // namespace

// The parallel row goes on threads. What is left to choose is where the vectors come from, in this
// order:
//
// 1. from the row itself, if no loop remains inside it;
// 2. from an inner loop that is parallel and moves through adjacent elements;
// 3. from a strip of the row, sunk into the inner sums or recurrences as lanes;
// 4. from an inner reduction that may be reordered;
// 5. from nowhere: several iterations of the row are then interleaved as scalars.
Nodes parallelNest(Site site, const Values& row) {
  const Site inside = site.inside(row);
  const std::vector<int> deepest = inside.deepest();
  const bool fitsLanes = suitsLanes(site, row);
  if (inside.loopsLeft() == 0 || (inside.unrollsWhole() && fitsLanes))
    return asInnermostLoop(site, row);
  const auto isShort = [&](int counter) {
    return site.isShorterThan(deepest[0], counter, cost::shortestLaneLoop);
  };
  if (inside.unrollsWhole() || hasLoopsInStatements(site) || indexesWorkArray(site) ||
      (!fitsLanes && std::ranges::all_of(inside.freeCounters(deepest[0]), isShort)))
    return aroundInnerLoops(site, row);

  // Once a pivot is cut out, the loop below runs in vectors.
  if (inside.loopsLeft() == 1 &&
      stridesOf(site, deepest[0], inside.freeCounters(deepest[0])[0]).far == 0 &&
      splitAtPivot(inside))
    return aroundInnerLoops(site, row);
  bool hasVectors = true;
  bool hasParallel = true;
  for (const int s : deepest) {
    if (s != deepest[0] && site.isBorder(s)) continue;
    const VectorLoop inner = vectorLoopOf(inside, s);
    const bool runs = inner.counter >= 0 && !isInRecurrence(inside, s, inner.counter);
    hasVectors = hasVectors && runs;
    hasParallel = hasParallel && runs && !inner.reduces;
  }
  if (hasParallel) return aroundInnerLoops(site, row);
  // A parallel row further in may make better lanes.
  if (const std::optional<Values> next = inside.nextRow();
      next && !isConstant(*next) && inside.nest().isParallel(*next) && inside.loopsLeft() > 1 &&
      (!fitsLanes || suitsLanes(inside, *next)))
    return aroundInnerLoops(site, row);
  if (fitsLanes && !site.isJammed()) return lanes(site, row);
  return hasVectors ? aroundInnerLoops(site, row) : interleaved(site, row, cost::latencyChains);
}

} // namespace polyloom
