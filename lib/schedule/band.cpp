#include "schedule/band.hpp"

#include "schedule/row_search.hpp"

namespace polyloom {
namespace {

int tiedEdges(const ScheduleState& state, const Group& group, const Trial& trial) {
  return static_cast<int>(
      std::ranges::count_if(group.edges, [&](int e) { return trial.isTied(state.graph.edge(e)); }));
}

/// Whether the variable `v` runs over a short window, whatever the outer counters are.
bool isWindow(const Polyhedron& domain, int v) {
  const std::vector<Affine>& bounds = domain.system().inequalities;
  return std::ranges::any_of(bounds, [&](const Affine& lower) {
    return lower.size() == v + 1 && std::ranges::any_of(bounds, [&](const Affine& upper) {
             const Affine room = lower + upper;
             return room.isConstant() && room.constant() <= 2 * greatestSmallBound;
           });
  });
}

/// Whether `row` is skewed for the sake of a loop that is too short to tile, such as a window's.
bool skewsOnlyShortLoops(const ScheduleState& state, const Group& group, const Row& row) {
  const int parameters = state.region.parameterCount();
  return std::ranges::all_of(deepest(state, group.statements), [&](int s) {
    const int innermost = row.at(s).size() - 1;
    return row.at(s).usesAny(parameters, innermost - parameters) &&
           std::ranges::all_of(state.region.statements[s].domain.pieces(),
                               [&](const Polyhedron& piece) { return isWindow(piece, innermost); });
  });
}

/// Whether the second row of a band without a parallel row does more harm than good: it cannot
/// tile the output of the deepest statements, and it pins statements with loops of their own to its
/// start, which keeps it from being parallel for the others.
///
///     for k { A(k); for j > k: B(k, j) }     (k, j) with A at j = k is a band, but j is serial
bool secondRowHarms(ScheduleState& state, const Group& group, const Band& band, Budget& budget) {
  if (band.parallelRows > 0 || count(band.rows) < 2) return false;
  Trial trial(state, group.statements);
  for (const Row& row : band.rows) trial.add(row);
  const auto isTiled = [&](int s) { return determinesOutput(state, s, trial.of(s)); };
  const auto isPinned = [&](int s) {
    const int left = trial.of(s).dimsLeft();
    return left > 0 && state.progress[s].dimsLeft() - left < count(band.rows);
  };
  const auto staysNear = [&](int e) {
    return std::ranges::all_of(band.rows, [&](const Row& row) {
      return state.graph.isBounded(e, row, budget, &band.rows.front());
    });
  };
  return !std::ranges::all_of(deepest(state, group.statements), isTiled) &&
         std::ranges::any_of(group.statements, isPinned) &&
         !std::ranges::all_of(group.edges, staysNear);
}

/// Adds the rows that are legal once the updates of a reduction may change their order: in
/// `s += a[i][j]`, j joins i in the band.
void extendOverReductions(ScheduleState& state, Group group, Trial& trial, Band& band,
                          Budget& budget) {
  const auto isFree = [&](int e) {
    const Edge& edge = state.graph.edge(e);
    return edge.isReduction && !edge.isLocal && !trial.isTied(edge);
  };
  if (band.rows.empty() || trial.dimsLeft() == 0 || std::erase_if(group.edges, isFree) == 0) return;
  RowSearch search(state, group, RowSearch::Backwards::Nothing, budget);
  while (trial.dimsLeft() > 0) {
    std::optional<FoundRow> row = search.next(trial, Distance::Zero);
    if (!row) return;
    trial.add(row->values);
    band.rows.push_back(std::move(row->values));
  }
}

/// How many accesses of `statements` jump through memory as the innermost counter of `row` steps.
/// A store counts twice.
int stridedAccesses(const ScheduleState& state, const std::vector<int>& statements,
                    const Row& row) {
  int cost = 0;
  for (const int s : statements) {
    const int counter = row.at(s).size() - 1;
    for (const AffineAccess& access : state.accesses[s]) {
      const std::vector<Affine>& subscripts = access.subscripts;
      if (subscripts.empty()) continue;
      const bool isStrided = abs(subscripts.back()[counter]) > 1 ||
                             std::any_of(subscripts.begin(), subscripts.end() - 1,
                                         [&](const Affine& outer) { return outer.uses(counter); });
      if (isStrided) cost += access.writes ? 2 : 1;
    }
  }
  return cost;
}

bool onlyReduces(const ScheduleState& state, const Group& group) {
  return std::ranges::all_of(group.edges, [&](int e) { return state.graph.edge(e).isReduction; });
}

} // namespace

Band findBand(ScheduleState& state, const Group& group, bool isFused, Budget& budget) {
  Band band;
  Trial trial(state, group.statements);
  if (trial.dimsLeft() == 0) return band;
  RowSearch forwards(state, group, RowSearch::Backwards::Nothing, budget);
  std::optional<RowSearch> bothWays;
  const int tiedAtFirst = tiedEdges(state, group, trial);
  while (trial.dimsLeft() > 0) {
    // Once the rows tell the copies of a temporary apart, any further row would put the statement
    // that sets it into its first iteration. That pays only if no row is parallel, so that tiles
    // are needed.
    const bool isPastTemporary = tiedEdges(state, group, trial) < tiedAtFirst;
    if (isPastTemporary && band.parallelRows > 0) break;

    const bool isParallelSoFar = band.parallelRows == count(band.rows);
    std::optional<FoundRow> row = forwards.next(trial, Distance::Unbounded);
    if (!row && (!isFused || isParallelSoFar)) {
      if (!bothWays) bothWays.emplace(state, group, RowSearch::Backwards::Counters, budget);
      row = bothWays->next(trial, isFused ? Distance::Zero : Distance::Unbounded);
    }
    if (!row || skewsOnlyShortLoops(state, group, row->values)) break;
    trial.add(row->values);
    band.rows.push_back(std::move(row->values));
    band.parallelRows += isParallelSoFar && row->distance == Distance::Zero ? 1 : 0;
    band.keepsOrder = isPastTemporary;
  }
  if (secondRowHarms(state, group, band, budget))
    band.rows.resize(1);
  else if (tiedEdges(state, group, trial) == tiedAtFirst)
    extendOverReductions(state, group, trial, band, budget);
  return band;
}

bool hasOnlyStridedParallelRows(const ScheduleState& state, const Group& group, const Band& band) {
  const std::vector<int> statements = deepest(state, group.statements);
  return std::all_of(band.rows.begin(), band.rows.begin() + band.parallelRows,
                     [&](const Row& row) { return stridedAccesses(state, statements, row) > 0; });
}

int outermostStrides(const ScheduleState& state, const Group& group, const Band& band) {
  return stridedAccesses(state, deepest(state, group.statements),
                         nestingOrder(state, group, band).front());
}

std::vector<Row> nestingOrder(const ScheduleState& state, const Group& group, const Band& band) {
  std::vector<Row> rows = band.rows;
  if (count(rows) < 2 || band.keepsOrder) return rows;
  const std::vector<int> statements = deepest(state, group.statements);
  const auto innermostCounter = [&](const Row& row) { return row.at(statements.front()).size(); };
  const auto firstSerial = rows.begin() + band.parallelRows;
  std::ranges::stable_sort(rows.begin(), firstSerial, {}, innermostCounter);
  std::ranges::stable_sort(firstSerial, rows.end(), {}, innermostCounter);

  // Among equals the source's inner loop wins.
  const auto cost = [&](const Row& row) {
    return std::pair(stridedAccesses(state, statements, row), -innermostCounter(row));
  };
  const bool isAnyOrderAlike =
      band.parallelRows > 1 || (band.parallelRows == 0 && onlyReduces(state, group));
  const auto movable = rows.begin() + (isAnyOrderAlike ? 0 : 1);
  const auto best = std::ranges::min_element(movable, rows.end(), {}, cost);
  std::rotate(best, best + 1, rows.end());
  return rows;
}

} // namespace polyloom
