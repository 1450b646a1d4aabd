#pragma once

#include "schedule/state.hpp"

namespace polyloom {

/// Rows along which no dependence of a group runs backwards, so that they may be tiled or permuted.
struct Band {
  std::vector<Row> rows;
  /// The number of leading rows along which all dependences have distance zero.
  int parallelRows = 0;
  /// Whether moving a row outwards would keep more copies of a temporary alive.
  bool keepsOrder = false;
};

/// The longest band that is found for `group`, which may have no rows. A fused group's loops are
/// reversed only to make a parallel row. Throws `OutOfBudget`.
Band findBand(ScheduleState& state, const Group& group, bool isFused, Budget& budget);

/// Whether each parallel row of `band` jumps through memory, and so does well as an outer loop.
bool hasOnlyStridedParallelRows(const ScheduleState& state, const Group& group, const Band& band);

/// How many accesses of the deepest statements jump through memory along the outermost loop.
int outermostStrides(const ScheduleState& state, const Group& group, const Band& band);

/// The rows of `band` in the order in which to nest them: a parallel one outermost, or else the
/// source's outermost, and innermost the one that steps through memory in the smallest strides.
std::vector<Row> nestingOrder(const ScheduleState& state, const Group& group, const Band& band);

/// Statements that are to share their next loops.
struct Cluster {
  Group group;
  Band band;
  /// The fewest parallel rows that one of its components has on its own.
  int parallelAlone = 0;
};

/// The two as one cluster, if that is legal and pays. `between` are the edges from `first` to
/// `second`. Throws `OutOfBudget`.
///
/// It pays if they use the same data at about the same time and lose no parallelism. A contraction,
/// such as a matrix product, lives on its own tiles, so it takes in only what runs once for each
/// element of its output.
std::optional<Cluster> fused(ScheduleState& state, const Cluster& first, const Cluster& second,
                             const std::vector<int>& between, Budget& budget);

} // namespace polyloom
