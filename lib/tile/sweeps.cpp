#include "tile/shapes.hpp"

#include "deps/pipelines.hpp"
#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// How a statement with two loops goes through a matrix.
struct Sweep {
  int array = -1;
  Affine row;
  Affine column;
};

std::optional<Sweep> sweepOf(const Site& site, int s) {
  const std::vector<int> counters = site.freeCounters(s);
  if (counters.size() != 2 || site.isShorterThan(s, counters[0], cost::shortestSweep) ||
      site.isShorterThan(s, counters[1], cost::shortestSweep))
    return std::nullopt;
  for (const Expr* element : elementsOf(site.statement(s))) {
    const std::vector<Expr>& subscripts = element->operands;
    if (subscripts.size() < 2 || temporaryOf(site, s, *element) != nullptr) continue;
    const Affine& row = subscripts[subscripts.size() - 2].index;
    const Affine& column = subscripts.back().index;
    for (const int side : {0, 1})
      if (row[counters[side]] == 1 && column[counters[1 - side]] == 1 &&
          strideOf(site, s, *element, counters[1 - side]) == Stride::Unit)
        return Sweep{site.statement(s).accesses[element->access].array, row, column};
  }
  return std::nullopt;
}

/// The statements of consecutive groups, with the row of the matrix that each instance belongs to.
struct SweepRun {
  std::vector<int> statements;
  Values rows;
  /// Of the statements that accumulate down the columns.
  Values columns;
  int sweeps = 0;
};

/// Adds `group` to `run`. False if it is neither a sweep through `array` nor a single loop that can
/// follow the rows.
bool extend(SweepRun& run, const Site& site, const std::vector<int>& group, int array) {
  Values rows;
  Values columns;
  for (const int s : group) {
    const std::optional<Sweep> sweep = sweepOf(site, s);
    if (sweep ? sweep->array != array : site.freeCounters(s).size() != 1) return false;
    rows[s] = sweep ? sweep->row : Affine::variable(site.freeCounters(s)[0]);
    if (sweep) columns[s] = sweep->column;
  }
  const Nest own = site.nest().only(group);
  const bool accumulates = !own.isParallel(rows);
  if (accumulates && (columns.size() != group.size() || !own.isParallel(columns))) return false;
  append(run.statements, group);
  run.rows.merge(rows);
  run.sweeps += columns.empty() ? 0 : 1;
  if (accumulates) run.columns.merge(columns);
  return true;
}

/// Each strip of rows first does its work along the rows, in a step that waits for nothing. It then
/// adds to the sums down the columns, step by step behind the strip before it, which keeps the
/// order of each sum.
std::optional<Nodes> pipelined(Site site, const SweepRun& run) {
  Values steps = tilesOf(run.columns, cost::sweepStepColumns);
  Int first = 0;
  for (const Piece& piece : site.nest().pieces()) {
    if (!steps.contains(piece.statement)) continue;
    const std::optional<Int> least = piece.domain.lowerBound(steps.at(piece.statement));
    if (!least) return std::nullopt;
    first = std::min(first, *least);
  }
  std::vector<std::vector<int>> groups(2);
  for (const int s : site.nest().statements())
    groups[steps.emplace(s, Affine(first - 1)).second ? 0 : 1].push_back(s);
  const Values stages =
      tilesOf(run.rows, site.machine().level2Bytes >= cost::largeLevel2 ? cost::sweepRows
                                                                        : cost::sweepRows / 2);
  if (groups[0].empty() || groups[1].empty() || againstPipeline(site.nest(), stages, steps) ||
      !site.nest().inside(stages).isForward(steps))
    return std::nullopt;
  site.explain("strips of rows, each read once by all the sweeps");
  site.namedLoop("strip", stages, Node::Mode::Pipelined);
  site.namedLoop("step", steps, Node::Mode::Serial);
  site.enterTile();
  Site columns = site.only(groups[1]);
  const Site rows = site.only(groups[0]);
  if (!columns.nest().isParallel(run.columns) || !columns.nest().isForward(run.rows) ||
      !rows.nest().isParallel(run.rows))
    return std::nullopt;
  columns.loop(run.rows, Node::Mode::Serial, groups[1].size() == 1 ? cost::latencyChains : 1);
  columns.loop(run.columns, Node::Mode::Vector);
  Values own;
  for (const int s : groups[0]) own[s] = run.rows.at(s);
  return site.above(
      {partOf(groups[0], parallelNest(rows, own)), partOf(groups[1], planned(columns))});
}

/// The plan for as many groups from `first` on as can share their strips, and where they end.
std::optional<std::pair<Node, int>>
longestRun(const Site& site, const std::vector<std::vector<int>>& groups, int first) {
  std::optional<Sweep> sweep;
  for (const int s : groups[first])
    if (!sweep) sweep = sweepOf(site, s);
  if (!sweep) return std::nullopt;
  std::optional<std::pair<Node, int>> best;
  SweepRun run;
  for (int g = first; g < std::min(count(groups), first + cost::mostSharedSweeps); ++g) {
    const int before = run.sweeps;
    if (!extend(run, site, groups[g], sweep->array)) break;
    if (run.sweeps < 2 || run.sweeps == before || run.columns.empty()) continue;
    if (std::optional<Nodes> nodes = pipelined(site.only(run.statements), run))
      best = {partOf(run.statements, std::move(*nodes)), g + 1};
  }
  return best;
}

} // namespace

std::optional<Nodes> sharedSweeps(const Site& site) {
  const std::vector<int> deepest = site.deepest();
  if (deepest.size() < 2 || site.loopsLeft() != 2) return std::nullopt;
  const std::vector<std::vector<int>> groups = site.nest().groups(true);
  for (int g = 0; g < count(groups); ++g)
    if (const auto run = longestRun(site, groups, g))
      return aroundPart(site, groups, g, run->second, run->first);
  return std::nullopt;
}

} // namespace polyloom
