#pragma once

#include "schedule/band.hpp"

namespace polyloom {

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
