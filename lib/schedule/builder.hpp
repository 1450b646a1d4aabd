#pragma once

#include "schedule/schedule.hpp"
#include "schedule/state.hpp"

#include <functional>

namespace polyloom {

/// A mapping that a scheduler builds from the outside in, and the budget for its searches.
class MappingBuilder {
public:
  explicit MappingBuilder(ScheduleState state);

  ScheduleState& state() { return state_; }
  Scheduled result() && { return std::move(result_); }

  /// Runs `search`, and says whether it came to its end.
  bool withinBudget(const std::function<void(Budget&)>& search);
  [[nodiscard]] bool isOutOfBudget() const { return budgetLeft_ <= 0; }
  void warnOfBudget(const Group& group);
  void warn(std::string text) { result_.warnings.push_back(std::move(text)); }

  /// Adds an innermost loop.
  void addLoop(const Row& row, Quality quality);
  /// Adds a loop before the row number `level` of its statements.
  void insertLoop(const Row& row, Quality quality, int level);
  /// Makes `parts` run one after another.
  void addPositions(const std::vector<Group>& parts);
  /// Counts the loops just added to `group` towards `Scheduled::serialLoops`, unless they or a loop
  /// around them can run in parallel.
  void noteLoops(const Group& group, bool areConcurrent);
  /// Drops the pairs of `group` that `rows` put in order.
  void dropSatisfied(Group& group, const std::vector<Row>& rows);

  /// Adds the first part of the original order that has anything left to decide, and returns what
  /// is left of `group`. A loop has the given quality if it carries a dependence.
  std::vector<Group> followSource(Group group, Quality quality);

private:
  std::vector<Group> splitAsSource(const Group& group, int level);

  ScheduleState state_;
  std::int64_t budgetLeft_;
  bool hasWarnedOfBudget_ = false;
  /// For each statement, whether a loop around it can run in parallel.
  std::vector<bool> isConcurrent_;
  Scheduled result_;
};

/// The strongly connected components of `group`, in an order in which they can run. The edges for
/// which `isTied` holds count in both directions.
std::vector<Group> componentsOf(const DependenceGraph& graph, const Group& group,
                                const std::function<bool(const Edge&)>& isTied);

} // namespace polyloom
