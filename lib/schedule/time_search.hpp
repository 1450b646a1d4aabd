#pragma once

#include "schedule/row_problem.hpp"

namespace polyloom {

/// The integer program for one time loop of a group. No dependence runs backwards along it, and
/// those that it carries advance by 1 at least. Of such rows it finds the one with the least
/// latency: the fewest steps from first to last, as all the sizes grow together.
///
/// All members throw `OutOfBudget`.
class TimeSearch {
public:
  TimeSearch(ScheduleState& state, const Group& group, Budget& budget);

  /// Gives the statements, which must be equally deep, rows that differ only by a constant.
  void requireOneHyperplane();
  /// Makes the row carry all the pairs of `edges` as well, if it can.
  bool tryToCarry(const std::vector<int>& edges);
  [[nodiscard]] Row row() const { return unknowns_.rowAt(point_); }

private:
  void addLatency(int statement);

  ScheduleState& state_;
  const Group& group_;
  Budget& budget_;
  RowProblem unknowns_;
  Lexmin problem_;
  Vector point_;
};

} // namespace polyloom
