#include "schedule/band.hpp"
#include "schedule/schedulers.hpp"

#include <span>

namespace polyloom {
namespace {

Row sumOf(std::span<const Row> rows) {
  Row sum;
  for (const Row& row : rows)
    for (const auto& [statement, value] : row) sum[statement] += value;
  return sum;
}

class Scheduler {
public:
  Scheduler(const Task& task, Nesting nesting)
      : builder_(ScheduleState(task)), state_(builder_.state()), nesting_(nesting) {}

  Scheduled run() && {
    for (int s = 0; s < count(state_.progress); ++s)
      state_.progress[s].addEqualities(state_.region.statements[s].domain);
    if (!state_.region.statements.empty()) schedule(state_.graph.whole(), {});
    return std::move(builder_).result();
  }

private:
  /// `deferred` are parallel rows that wait until no time loop can follow.
  void schedule(const Group& group, std::vector<Row> deferred) {
    const auto isPlaced = [&](int s) { return state_.progress[s].dimsLeft() == 0; };
    if (std::ranges::all_of(group.statements, isPlaced)) {
      for (Row& row : std::exchange(deferred, {})) {
        std::erase_if(row,
                      [&](const auto& value) { return !contains(group.statements, value.first); });
        builder_.addLoop(row, Quality::Space);
      }
      if (count(group.statements) == 1) return;
    }
    if (builder_.isOutOfBudget()) {
      builder_.warnOfBudget(group);
      followSource(group, deferred);
      return;
    }
    std::vector<Cluster> clusters = clustersOf(group);
    builder_.addPositions(listOf(clusters, &Cluster::group));
    for (Cluster& cluster : clusters) {
      if (cluster.band.rows.empty())
        followSource(cluster.group, deferred);
      else
        enterBand(std::move(cluster), deferred);
    }
  }

  void followSource(const Group& group, const std::vector<Row>& deferred) {
    for (const Group& part : builder_.followSource(group, Quality::Unknown))
      schedule(part, deferred);
  }

  void enterBand(Cluster cluster, std::vector<Row> deferred) {
    if (nesting_ == Nesting::Free) {
      for (const Row& row : nestingOrder(state_, cluster.group, cluster.band))
        builder_.addLoop(row, Quality::Unknown);
    } else {
      addSpaceAndTime(cluster.band, deferred);
    }
    builder_.noteLoops(cluster.group,
                       cluster.band.parallelRows > 0 || count(cluster.band.rows) > 1);
    builder_.dropSatisfied(cluster.group, cluster.band.rows);
    schedule(cluster.group, std::move(deferred));
  }

  /// One row of the band that is not parallel becomes time, and all others space. Outside the space
  /// loops, time is the sum of the rows that are not parallel: a wavefront.
  void addSpaceAndTime(const Band& band, std::vector<Row>& deferred) {
    const auto serial = std::span(band.rows).subspan(band.parallelRows);
    std::vector<Row> space = band.rows;
    if (!serial.empty()) space.erase(space.begin() + band.parallelRows);
    if (nesting_ == Nesting::Asynchronous) {
      for (const Row& row : space) builder_.addLoop(row, Quality::Space);
      if (!serial.empty()) builder_.addLoop(serial.front(), Quality::Time);
      return;
    }
    if (!serial.empty()) builder_.addLoop(sumOf(serial), Quality::Time);
    for (const Row& row : space)
      for (const auto& [statement, value] : row) state_.progress[statement].add(value);
    append(deferred, std::move(space));
  }

  std::vector<Cluster> clustersOf(const Group& group) {
    std::vector<Cluster> clusters;
    const auto isTied = [&](const Edge& edge) { return state_.isTied(edge); };
    for (Group& component : componentsOf(state_.graph, group, isTied)) {
      Cluster& cluster = clusters.emplace_back(Cluster{std::move(component), {}});
      const bool isFinished = builder_.withinBudget(
          [&](Budget& budget) { cluster.band = findBand(state_, cluster.group, false, budget); });
      if (!isFinished) builder_.warnOfBudget(cluster.group);
      cluster.parallelAlone = cluster.band.parallelRows;
    }
    fuseNeighbours(group, clusters);
    return clusters;
  }

  /// Those that share the most loops in the source come first, so that an initialisation joins its
  /// own nest and not the one before.
  void fuseNeighbours(const Group& group, std::vector<Cluster>& clusters) {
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
    // For each cluster, the loops that it shares with the next; -1 once that fusion has failed.
    std::vector<int> shared(clusters.size(), -1);
    const auto reconsider = [&](int c) {
      if (c < 0 || c + 1 >= count(clusters)) return;
      shared[c] = commonDepth(state_.region.statements[clusters[c].group.statements.back()],
                              state_.region.statements[clusters[c + 1].group.statements.front()]);
    };
    for (int c = 0; c < count(clusters); ++c) reconsider(c);

    while (true) {
      const int c = static_cast<int>(std::ranges::max_element(shared) - shared.begin());
      if (std::exchange(shared[c], -1) < 0) return;
      std::optional<Cluster> both;
      builder_.withinBudget([&](Budget& budget) {
        both = fused(state_, clusters[c], clusters[c + 1],
                     between(clusters[c].group, clusters[c + 1].group), budget);
      });
      if (!both) continue;
      clusters[c] = std::move(*both);
      clusters.erase(clusters.begin() + c + 1);
      shared.erase(shared.begin() + c + 1);
      reconsider(c - 1);
      reconsider(c);
    }
  }

  MappingBuilder builder_;
  ScheduleState& state_;
  Nesting nesting_;
};

} // namespace

Scheduled plutoSchedule(const Task& task, Nesting nesting) {
  return Scheduler(task, nesting).run();
}

} // namespace polyloom
