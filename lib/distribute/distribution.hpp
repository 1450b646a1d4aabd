#pragma once

#include "deps/nest.hpp"
#include "model/tree.hpp"

namespace polyloom {

/// A subtree of a plan whose instances the ranks share. The loops above it are its steps: all ranks
/// go through them together, and values cross between ranks only at the end of a step.
struct Stage {
  /// Which child to take at each node from the root on. The stage is all below the node reached.
  std::vector<int> path;
  /// Each instance has a place, and each place a rank that owns it.
  Values places;
  /// Blocks of this many places are dealt round the ranks. With 0, each rank has one block.
  std::int64_t cycle = 0;
  /// Where it was read, for messages.
  Location location;
};

/// Who runs what of one region.
struct Distribution {
  /// In the order of the tree. Without any, the region runs on the first rank.
  std::vector<Stage> stages;
  /// A plainer plan for the stages to cut. Without one, they cut the plan of a single rank.
  std::optional<Plan> plan;
  /// Why the region has no stages, for `--explain`.
  std::string reason;
  /// With fewer operations than this in the region, it runs on the first rank.
  std::int64_t leastWork = 0;

  [[nodiscard]] const Plan& planOr(const Plan& single) const { return plan ? *plan : single; }
};

/// The sizes of the tables in `runtime/mpi_messages.*` and `runtime/mpi_regions.*`.
inline constexpr int mostStages = 64;
inline constexpr int mostSharedArrays = 128;
inline constexpr int mostSharedDimensions = 8;
inline constexpr int mostSizesAndSteps = 120;

} // namespace polyloom
