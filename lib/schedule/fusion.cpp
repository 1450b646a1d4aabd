#include "schedule/band.hpp"

namespace polyloom {
namespace {

/// Whether the statement is like a product of matrices: each access lacks one of its loops, so that
/// every element is used again, and each loop moves through some array. Scalars of one instance do
/// not count.
bool isContraction(const ScheduleState& state, int statement) {
  const Progress& progress = state.progress[statement];
  const Statement& placed = state.region.statements[statement];
  if (progress.dimsLeft() < 2 || state.accesses[statement].size() < placed.accesses.size())
    return false;
  std::vector<Affine> moving;
  for (const AffineAccess& access : state.accesses[statement]) {
    if (count(access.coordinates) - count(access.subscripts) == placed.depth()) continue;
    if (progress.rankLeft(access.coordinates) == progress.dimsLeft()) return false;
    append(moving, access.coordinates);
  }
  return progress.rankLeft(moving) == progress.dimsLeft();
}

bool hasContraction(const ScheduleState& state, const Cluster& cluster) {
  return std::ranges::any_of(cluster.group.statements,
                             [&](int s) { return isContraction(state, s); });
}

/// The pairs of statements that sweep one array with the same subscripts, but for constants,
/// or that the source has in one loop body.
std::vector<std::pair<int, int>> sweepingAlike(const ScheduleState& state, const Group& first,
                                               const Group& second) {
  const Region& region = state.region;
  const auto isOneObject = [&](int a, int b) {
    return a == b ||
           (!region.arrays[a].object.empty() && region.arrays[a].object == region.arrays[b].object);
  };
  const auto areAlike = [&](int s, int t) {
    const int depth = std::max(region.statements[s].depth(), region.statements[t].depth());
    if (commonDepth(region.statements[s], region.statements[t]) == depth) return true;
    for (const AffineAccess& a : state.accesses[s])
      for (const AffineAccess& b : state.accesses[t])
        if (isOneObject(a.array, b.array) &&
            std::ranges::equal(a.subscripts, b.subscripts, &Affine::hasSameTerms) &&
            state.progress[s].rankLeft(a.subscripts) > 0)
          return true;
    return false;
  };
  std::vector<std::pair<int, int>> pairs;
  for (const int s : first.statements)
    for (const int t : second.statements)
      if (areAlike(s, t)) pairs.emplace_back(s, t);
  return pairs;
}

bool runInStep(const Band& band, const std::pair<int, int>& statements) {
  return std::ranges::all_of(band.rows, [&](const Row& row) {
    return row.at(statements.first).hasSameTerms(row.at(statements.second));
  });
}

/// Whether `both` has a parallel row; or, if neither had, is as tileable as the lesser of the two.
bool keepsParallelism(const Band& first, const Band& second, const Band& both) {
  if (first.parallelRows == 0 && second.parallelRows == 0)
    return both.rows.size() >= std::min(first.rows.size(), second.rows.size());
  return both.parallelRows > 0;
}

/// The rows of `band` that are loops of both groups, and keep the ends of `between` close.
std::vector<Row> sharedRows(ScheduleState& state, const Group& first, const Group& second,
                            const Band& band, const std::vector<int>& between, Budget& budget) {
  const auto isLoopOf = [&](const Group& group, const Row& row) {
    return std::ranges::any_of(group.statements,
                               [&](int s) { return !state.progress[s].determines(row.at(s)); });
  };
  return filtered(band.rows, [&](const Row& row) {
    return isLoopOf(first, row) && isLoopOf(second, row) &&
           std::ranges::all_of(between,
                               [&](int e) { return state.graph.isBounded(e, row, budget); });
  });
}

/// Whether the `shared` rows fix each element that `contraction` writes, so that the statements
/// fused with it run once for each such element, and no parallel row is lost.
bool followsOutput(const ScheduleState& state, const Cluster& contraction, const Band& both,
                   const std::vector<Row>& shared) {
  Trial trial(state, contraction.group.statements);
  for (const Row& row : shared) trial.add(row);
  return both.parallelRows >= contraction.band.parallelRows &&
         std::ranges::all_of(contraction.group.statements,
                             [&](int s) { return determinesOutput(state, s, trial.of(s)); });
}

/// Whether fusing would move a sweep's unit-stride loop outward, for the sake of statements with
/// fewer loops, such as those for its boundary.
bool turnsSweep(const ScheduleState& state, const Cluster& first, const Cluster& second,
                const Cluster& both) {
  const auto loops = [&](const Cluster& one) {
    return Trial(state, one.group.statements).dimsLeft();
  };
  if (loops(first) == loops(second)) return false;
  const Cluster& sweep = loops(first) > loops(second) ? first : second;
  return outermostStrides(state, both.group, both.band) <
         outermostStrides(state, sweep.group, sweep.band);
}

Group united(Group group, const Group& other, const std::vector<int>& between) {
  append(group.statements, other.statements);
  append(group.edges, other.edges);
  append(group.edges, between);
  std::ranges::sort(group.statements);
  std::ranges::sort(group.edges);
  return group;
}

} // namespace

std::optional<Cluster> fused(ScheduleState& state, const Cluster& first, const Cluster& second,
                             const std::vector<int>& between, Budget& budget) {
  if (first.band.rows.empty() || second.band.rows.empty() ||
      count(first.group.statements) + count(second.group.statements) > cost::mostFusedStatements)
    return std::nullopt;
  const bool isFirstHeavy = hasContraction(state, first);
  const bool isSecondHeavy = hasContraction(state, second);
  if (isFirstHeavy && isSecondHeavy) return std::nullopt;
  const bool isHeavy = isFirstHeavy || isSecondHeavy;
  const auto alike = sweepingAlike(state, first.group, second.group);
  if (between.empty() && (isHeavy || alike.empty())) return std::nullopt;

  Cluster both{united(first.group, second.group, between),
               {},
               std::min(first.parallelAlone, second.parallelAlone)};
  both.band = findBand(state, both.group, true, budget);
  if (!keepsParallelism(first.band, second.band, both.band)) return std::nullopt;
  if (!isHeavy && turnsSweep(state, first, second, both)) return std::nullopt;
  // A loop that was parallel in both, and is no longer, stays two loops.
  if (both.band.parallelRows < both.parallelAlone) {
    if (!hasOnlyStridedParallelRows(state, both.group, both.band)) return std::nullopt;
    both.band.rows.resize(both.band.parallelRows);
  }
  if (between.empty() &&
      std::ranges::none_of(alike, [&](const auto& pair) { return runInStep(both.band, pair); }))
    return std::nullopt;
  const std::vector<Row> shared =
      sharedRows(state, first.group, second.group, both.band, between, budget);
  if (shared.empty() ||
      (isHeavy && !followsOutput(state, isFirstHeavy ? first : second, both.band, shared)))
    return std::nullopt;
  return both;
}

} // namespace polyloom
