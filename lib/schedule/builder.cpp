#include "schedule/builder.hpp"

#include "deps/dependences.hpp"
#include "deps/order.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t budgetPerSearch = 2'000'000;
constexpr std::int64_t budgetPerRegion = 10'000'000;

} // namespace

MappingBuilder::MappingBuilder(ScheduleState state)
    : state_(std::move(state)), budgetLeft_(budgetPerRegion),
      isConcurrent_(state_.region.statements.size()) {
  result_.serialLoops.resize(state_.region.statements.size());
  result_.mapping.statements.resize(state_.region.statements.size());
}

bool MappingBuilder::withinBudget(const std::function<void(Budget&)>& search) {
  if (isOutOfBudget()) return false;
  Budget budget(budgetPerSearch);
  bool isFinished = true;
  try {
    search(budget);
  } catch (const OutOfBudget&) {
    isFinished = false;
  }
  budgetLeft_ -= budgetPerSearch - budget.left();
  return isFinished;
}

void MappingBuilder::warnOfBudget(const Group& group) {
  if (std::exchange(hasWarnedOfBudget_, true)) return;
  warn("the search for new loops around " + state_.region.statements[group.statements[0]].name() +
       " is too large; some loops stay as in the source");
}

void MappingBuilder::addLoop(const Row& row, Quality quality) {
  for (const auto& [statement, value] : row)
    insertLoop({{statement, value}}, quality, count(result_.mapping.statements[statement].rows));
}

void MappingBuilder::insertLoop(const Row& row, Quality quality, int level) {
  for (const auto& [statement, value] : row) {
    state_.progress[statement].add(value);
    StatementMap& map = result_.mapping.statements[statement];
    map.rows.insert(map.rows.begin() + level, value);
    map.qualities.insert(map.qualities.begin() + level, quality);
  }
}

void MappingBuilder::addPositions(const std::vector<Group>& parts) {
  if (count(parts) < 2) return;
  Row row;
  for (int p = 0; p < count(parts); ++p)
    for (const int s : parts[p].statements) row[s] = Affine(p);
  addLoop(row, Quality::Order);
}

void MappingBuilder::noteLoops(const Group& group, bool areConcurrent) {
  for (const int s : group.statements) {
    if (areConcurrent) isConcurrent_[s] = true;
    if (!isConcurrent_[s]) ++result_.serialLoops[s];
  }
}

void MappingBuilder::dropSatisfied(Group& group, const std::vector<Row>& rows) {
  std::erase_if(group.edges, [&](int e) { return !state_.graph.restrictToTies(e, rows); });
}

// This is always legal: each dependence that is left runs forward in the original order, and its
// two ends agree in all the loops and positions that come before the one chosen here.
std::vector<Group> MappingBuilder::followSource(Group group, Quality quality) {
  const Region& region = state_.region;
  int order = 2 * commonDepth(region, group.statements);
  for (const int s : group.statements)
    order = std::min(order, 2 * state_.progress[s].determinedDepth() + 1);
  for (const int e : group.edges) order = std::min(order, state_.graph.edge(e).order);
  const int level = order / 2;
  if (order % 2 == 0) return splitAsSource(group, level);

  Row row;
  for (const int s : group.statements)
    row[s] = Affine::variable(region.parameterCount() + level,
                              region.statements[s].counters[level].direction);
  const bool carries =
      std::erase_if(group.edges, [&](int e) { return state_.graph.edge(e).order == order; }) > 0;
  addLoop(row, carries ? quality : Quality::Unknown);
  noteLoops(group, !carries);
  return {std::move(group)};
}

std::vector<Group> MappingBuilder::splitAsSource(const Group& group, int level) {
  std::map<int, std::vector<int>> byPosition;
  for (const int s : group.statements)
    byPosition[state_.region.statements[s].position[level]].push_back(s);
  std::vector<Group> parts = split(state_.graph, group, valuesIn(std::move(byPosition)));
  addPositions(parts);
  return parts;
}

std::vector<Group> componentsOf(const DependenceGraph& graph, const Group& group,
                                const std::function<bool(const Edge&)>& isTied) {
  std::vector<std::pair<int, int>> arcs;
  for (const int e : group.edges) {
    const Edge& edge = graph.edge(e);
    arcs.emplace_back(edge.source, edge.target);
    if (isTied(edge)) arcs.emplace_back(edge.target, edge.source);
  }
  return split(graph, group, componentsAmong(group.statements, std::move(arcs)));
}

} // namespace polyloom
