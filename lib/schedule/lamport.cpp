#include "deps/analysis.hpp"
#include "schedule/schedulers.hpp"
#include "schedule/time_search.hpp"

namespace polyloom {
namespace {

/// Whether the subscripts of the two accesses differ only by constants.
bool areTranslates(const Region& region, const Dependence& dependence) {
  const auto source = affineSubscripts(region, sourceAccessOf(region, dependence));
  const auto target = affineSubscripts(region, targetAccessOf(region, dependence));
  return source && target && std::ranges::equal(*source, *target, &Affine::hasSameTerms);
}

/// Why `edge` is not uniform; empty if it is. Between translates, any distance along the carrying
/// loop is a chain of uniform steps.
std::string irregularity(const Region& region, const Edge& edge) {
  const Dependence& dependence = *edge.dependence;
  const Statement& source = region.statements[edge.source];
  if (source.depth() != region.statements[edge.target].depth())
    return "they lie in different numbers of loops";
  for (int c = 0; c < source.depth(); ++c) {
    if (edge.order == 2 * c + 1 && areTranslates(region, dependence)) continue;
    const int counter = region.parameterCount() + c;
    const Affine gap = Affine::variable(counter + source.depth()) - Affine::variable(counter);
    const std::optional<Int> greatest = edge.pairs.upperBound(gap);
    if (!greatest || !edge.pairs.implies(gap - *greatest))
      return "its distance along " + source.counters[c].name + " is not constant";
  }
  return "";
}

/// Why the method does not apply to `component`; empty if it does.
std::string obstacle(const ScheduleState& state, const Group& component) {
  const Region& region = state.region;
  for (const int e : component.edges) {
    const Edge& edge = state.graph.edge(e);
    const std::string why = irregularity(region, edge);
    if (why.empty()) continue;
    return "the dependence on '" +
           region.arrays[sourceAccessOf(region, *edge.dependence).array].name + "' from " +
           region.statements[edge.source].name() + " to " + region.statements[edge.target].name() +
           " is not uniform: " + why;
  }
  return "";
}

std::optional<Row> hyperplane(MappingBuilder& builder, const Group& component) {
  std::optional<Row> row;
  builder.withinBudget([&](Budget& budget) {
    TimeSearch search(builder.state(), component, budget);
    search.requireOneHyperplane();
    if (search.tryToCarry(edgesToCarry(builder.state().graph, component))) row = search.row();
  });
  return row;
}

void keepSourceLoops(MappingBuilder& builder, const Group& group) {
  if (edgesToCarry(builder.state().graph, group).empty()) return;
  for (const Group& part : builder.followSource(group, Quality::Time))
    keepSourceLoops(builder, part);
}

void addHyperplane(MappingBuilder& builder, const Group& component) {
  const ScheduleState& state = builder.state();
  if (edgesToCarry(state.graph, component).empty()) return;
  std::string why = obstacle(state, component);
  if (why.empty()) {
    if (const std::optional<Row> row = hyperplane(builder, component)) {
      builder.addLoop(*row, Quality::Time);
      builder.noteLoops(component, false);
      return;
    }
    why = "none was found that carries all the dependences";
  }
  builder.warn("no hyperplane for the loops around " +
               state.region.statements[component.statements[0]].name() +
               ", which keep their order: " + why);
  keepSourceLoops(builder, component);
}

} // namespace

Scheduled lamportSchedule(const Task& task, Nesting nesting) {
  return timeAndSpace(ScheduleState(task, true), nesting, addHyperplane);
}

} // namespace polyloom
