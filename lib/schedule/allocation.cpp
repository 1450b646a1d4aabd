#include "schedule/row_search.hpp"
#include "schedule/schedulers.hpp"

namespace polyloom {
namespace {

struct Allocation {
  std::vector<Row> rows;
  /// The number of leading rows along which no dependence runs backwards.
  int forwardRows = 0;
};

/// `state` has all the pairs of the group's edges, whether time loops carry them or not.
void searchRows(ScheduleState& state, const Group& group, Trial& trial, Allocation& allocation,
                Budget& budget) {
  using enum RowSearch::Backwards;
  for (const RowSearch::Backwards backwards : {Nothing, Counters, Dependences}) {
    if (trial.dimsLeft() == 0) return;
    RowSearch search(state, group, backwards, budget);
    while (trial.dimsLeft() > 0) {
      std::optional<FoundRow> row = search.next(trial, Distance::Unbounded);
      if (!row) break;
      trial.add(row->values);
      allocation.rows.push_back(std::move(row->values));
      allocation.forwardRows += backwards == Dependences ? 0 : 1;
    }
  }
}

/// For each statement its outermost counter that is still free, or else 0.
Row freeCounters(const Region& region, const Group& group, const Trial& trial) {
  Row row;
  for (const int s : group.statements) {
    const int counter = trial.of(s).determinedDepth();
    const bool isFree = counter < region.statements[s].depth();
    row[s] = isFree ? Affine::variable(region.parameterCount() + counter) : Affine();
  }
  return row;
}

Allocation allocate(MappingBuilder& builder, ScheduleState& untouched, const Group& group) {
  Allocation allocation;
  Trial trial(builder.state(), group.statements);
  builder.withinBudget(
      [&](Budget& budget) { searchRows(untouched, group, trial, allocation, budget); });
  while (trial.dimsLeft() > 0) {
    allocation.rows.push_back(freeCounters(untouched.region, group, trial));
    trial.add(allocation.rows.back());
  }
  return allocation;
}

} // namespace

Scheduled timeAndSpace(ScheduleState state, Nesting nesting, const TimeScheduler& addTime) {
  if (state.region.statements.empty()) return {};
  MappingBuilder builder(state);
  const std::vector<Group> components = componentsOf(state.graph, state.graph.whole());
  builder.addPositions(components);
  const int firstLevel = count(components) > 1 ? 1 : 0;
  for (const Group& component : components) {
    addTime(builder, component);
    const Allocation allocation = allocate(builder, state, component);
    for (int r = 0; r < count(allocation.rows); ++r) {
      if (nesting == Nesting::Asynchronous && r < allocation.forwardRows)
        builder.insertLoop(allocation.rows[r], Quality::Space, firstLevel + r);
      else
        builder.addLoop(allocation.rows[r], Quality::Space);
    }
  }
  return std::move(builder).result();
}

std::vector<Group> componentsOf(const DependenceGraph& graph, const Group& group) {
  return componentsOf(graph, group, [](const Edge& edge) { return edge.isLocal; });
}

std::vector<int> edgesToCarry(const DependenceGraph& graph, const Group& group) {
  return filtered(group.edges, [&](int e) { return !graph.edge(e).isLocal; });
}

} // namespace polyloom
