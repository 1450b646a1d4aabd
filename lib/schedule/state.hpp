#pragma once

#include "schedule/graph.hpp"
#include "schedule/progress.hpp"

namespace polyloom {

/// An access whose subscripts are affine.
struct AffineAccess {
  int array = 0;
  bool writes = false;
  std::vector<Affine> subscripts;
  /// The counters that select a temporary's copy, and then the subscripts.
  std::vector<Affine> coordinates;
};

/// What the steps of the scheduler share.
struct ScheduleState {
  /// `keepsBodies` is as for the graph.
  explicit ScheduleState(const Task& task, bool keepsBodies = false);

  /// Whether `edge` runs through a temporary whose copies the rows do not yet tell apart. Its ends
  /// then stay in one iteration, so that few copies are alive at once.
  [[nodiscard]] bool isTied(const Edge& edge) const;

  const Region& region;
  DependenceGraph graph;
  /// These have an entry for each statement.
  std::vector<Progress> progress;
  std::vector<std::vector<AffineAccess>> accesses;
};

/// The progress of some statements, were they given more rows.
class Trial {
public:
  Trial(const ScheduleState& state, const std::vector<int>& statements);

  void add(const Row& row);

  [[nodiscard]] const Progress& of(int statement) const { return progress_.at(statement); }
  /// The most that any of the statements has left.
  [[nodiscard]] int dimsLeft() const;
  [[nodiscard]] bool isTied(const Edge& edge) const;

private:
  std::map<int, Progress> progress_;
};

/// The statements of `statements` that have the most dimensions left.
std::vector<int> deepest(const ScheduleState& state, const std::vector<int>& statements);

/// Whether `progress` fixes every element that `statement` writes.
bool determinesOutput(const ScheduleState& state, int statement, const Progress& progress);

} // namespace polyloom
