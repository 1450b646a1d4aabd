#include "schedule/schedulers.hpp"
#include "schedule/time_search.hpp"

namespace polyloom {
namespace {

/// The sum of two rows carries what either does, so the edges can be tried one by one.
std::optional<Row> greediestRow(ScheduleState& state, const Group& group, Budget& budget) {
  TimeSearch search(state, group, budget);
  const std::vector<int> edges = edgesToCarry(state.graph, group);
  if (search.tryToCarry(edges)) return search.row();
  bool carriesAny = false;
  for (const int e : edges) carriesAny = search.tryToCarry({e}) || carriesAny;
  return carriesAny ? std::optional(search.row()) : std::nullopt;
}

void addTime(MappingBuilder& builder, Group component) {
  ScheduleState& state = builder.state();
  if (edgesToCarry(state.graph, component).empty()) return;
  std::optional<Row> row;
  if (!builder.withinBudget([&](Budget& budget) { row = greediestRow(state, component, budget); }))
    builder.warnOfBudget(component);

  std::vector<Group> rest;
  if (row) {
    builder.addLoop(*row, Quality::Time);
    builder.noteLoops(component, false);
    builder.dropSatisfied(component, {*row});
    rest = {std::move(component)};
  } else {
    rest = builder.followSource(std::move(component), Quality::Time);
  }
  for (const Group& group : rest) {
    const std::vector<Group> parts = componentsOf(state.graph, group);
    builder.addPositions(parts);
    for (const Group& part : parts) addTime(builder, part);
  }
}

} // namespace

Scheduled feautrierSchedule(const Task& task, Nesting nesting) {
  return timeAndSpace(ScheduleState(task), nesting, addTime);
}

} // namespace polyloom
