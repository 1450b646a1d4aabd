#include "schedule/pluto.hpp"

#include "deps/components.hpp"
#include "deps/order.hpp"
#include "schedule/fusion.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t budgetPerSearch = 4'000'000;
constexpr std::int64_t budgetPerRegion = 30'000'000;

class Scheduler {
public:
  Scheduler(const Region& region, const Dependences& dependences) : state_(region, dependences) {
    result_.mapping.statements.resize(region.statements.size());
  }

  Scheduled run() && {
    if (!state_.region.statements.empty()) schedule(state_.graph.whole());
    return std::move(result_);
  }

private:
  void schedule(const Group& group) {
    if (count(group.statements) == 1 && state_.progress[group.statements[0]].dimsLeft() == 0)
      return;
    if (budgetLeft_ <= 0) {
      warnOfBudget(group);
      followSource(group);
      return;
    }
    std::vector<Cluster> clusters = clustersOf(group);
    for (int c = 0; c < count(clusters); ++c) {
      if (count(clusters) > 1) addPosition(clusters[c].group, c);
      if (clusters[c].band.rows.empty())
        followSource(clusters[c].group);
      else
        enterBand(std::move(clusters[c]));
    }
  }

  void enterBand(Cluster cluster) {
    const std::vector<Row> rows = nestingOrder(state_, cluster.group, cluster.band);
    for (const Row& row : rows) addLoop(row);
    std::erase_if(cluster.group.edges,
                  [&](int e) { return !state_.graph.restrictToTies(e, rows); });
    schedule(cluster.group);
  }

  /// Takes the first part of the original order that has anything left to decide. That is legal:
  /// every dependence that is left agrees with the original order, and ties in all earlier parts.
  void followSource(Group group) {
    const Region& region = state_.region;
    int order = 2 * commonDepth(region, group.statements);
    for (const int s : group.statements)
      order = std::min(order, 2 * state_.progress[s].determinedDepth() + 1);
    for (const int e : group.edges) order = std::min(order, state_.graph.edge(e).order);
    const int level = order / 2;
    if (order % 2 == 0) {
      splitAsSource(group, level);
      return;
    }
    Row row;
    for (const int s : group.statements)
      row[s] = Affine::variable(region.parameterCount() + level,
                                region.statements[s].counters[level].direction);
    addLoop(row);
    std::erase_if(group.edges, [&](int e) { return state_.graph.edge(e).order == order; });
    schedule(group);
  }

  void splitAsSource(const Group& group, int level) {
    std::map<std::pair<int, int>, std::vector<int>> byPosition;
    for (const int s : group.statements) {
      const Statement& statement = state_.region.statements[s];
      byPosition[{statement.position[level], statement.depth() == level ? s : -1}].push_back(s);
    }
    std::vector<std::vector<int>> parts;
    for (auto& [position, part] : byPosition) parts.push_back(std::move(part));
    int position = 0;
    for (const Group& part : split(state_.graph, group, parts)) {
      addPosition(part, position++);
      schedule(part);
    }
  }

  /// Ties count as edges in both directions.
  [[nodiscard]] std::vector<Group> componentsOf(const Group& group) const {
    std::vector<std::pair<int, int>> arcs;
    for (const int e : group.edges) {
      const Edge& edge = state_.graph.edge(e);
      arcs.emplace_back(edge.source, edge.target);
      if (state_.isTied(edge)) arcs.emplace_back(edge.target, edge.source);
    }
    return split(state_.graph, group, componentsAmong(group.statements, arcs));
  }

  /// Each component joins the cluster before it if it can, and so on backwards.
  std::vector<Cluster> clustersOf(const Group& group) {
    std::map<int, std::vector<int>> edgesInto;
    for (const int e : group.edges) edgesInto[state_.graph.edge(e).target].push_back(e);
    const auto between = [&](const Group& first, const Group& second) {
      std::vector<int> edges;
      for (const int s : second.statements)
        for (const int e : edgesInto[s])
          if (std::ranges::binary_search(first.statements, state_.graph.edge(e).source))
            edges.push_back(e);
      return edges;
    };

    std::vector<Cluster> clusters;
    for (Group& component : componentsOf(group)) {
      Cluster cluster{std::move(component), {}};
      const bool isFinished = withinBudget(
          [&](Budget& budget) { cluster.band = findBand(state_, cluster.group, false, budget); });
      if (!isFinished) warnOfBudget(cluster.group);
      while (!clusters.empty()) {
        std::optional<Cluster> both;
        withinBudget([&](Budget& budget) {
          both = fused(state_, clusters.back(), cluster,
                       between(clusters.back().group, cluster.group), budget);
        });
        if (!both) break;
        cluster = std::move(*both);
        clusters.pop_back();
      }
      clusters.push_back(std::move(cluster));
    }
    return clusters;
  }

  /// Whether `search` came to its end.
  template <class Search>
  bool withinBudget(const Search& search) {
    if (budgetLeft_ <= 0) return false;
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

  void warnOfBudget(const Group& group) {
    if (!result_.warnings.empty()) return;
    result_.warnings.push_back("the search for new loops around " +
                               state_.region.statements[group.statements[0]].name() +
                               " is too large; some loops stay as in the source");
  }

  void addLoop(const Row& row) {
    for (const auto& [statement, value] : row) {
      state_.progress[statement].add(value);
      addRow(statement, value, Quality::Unknown);
    }
  }

  void addPosition(const Group& group, int position) {
    for (const int s : group.statements) addRow(s, Affine(position), Quality::Order);
  }

  void addRow(int statement, const Affine& value, Quality quality) {
    result_.mapping.statements[statement].rows.push_back(value);
    result_.mapping.statements[statement].qualities.push_back(quality);
  }

  ScheduleState state_;
  std::int64_t budgetLeft_ = budgetPerRegion;
  Scheduled result_;
};

} // namespace

Scheduled plutoSchedule(const Region& region, const Dependences& dependences) {
  return Scheduler(region, dependences).run();
}

} // namespace polyloom
