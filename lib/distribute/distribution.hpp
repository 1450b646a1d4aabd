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

/// Cuts a plan into stages at its outermost parallel loops, and gives their iterations to ranks.
///
///     for wave                      for wave (all ranks)
///       for rising (parallel)   =>    for rising with first <= rising - falling <= last
///         tile                          tile
///                                     exchange
///
/// A place follows the outermost subscript of what is written, so that data stay with their owner.
/// The tree must be plain. Unless `always`, the work must grow faster with the sizes than the data
/// that move.
Distribution distribute(const Region& region, const Dependences& dependences, const Plan& plan,
                        Language language, bool always);

struct FixedSizes {
  /// The size that the tiles of `--ratio` are multiples of.
  int b = 1;
  /// Some tiles shrink at run time until each thread has enough. They get their greatest size, or
  /// with this flag about `b`.
  bool areSmall = false;
};

/// Gives the tiles that are sized at run time one of their possible sizes, in a tree and in the
/// places of its stages.
///
///     loop ii size 2*b { i }                  loop ii { floor(i/6) }
///       loop ib { floor((i - ii)/2) }   =>      loop ib { floor((i - 6*floor(i/6))/2) }
void fixSizes(Node& tree, std::vector<Stage>& stages, const Region& region,
              const FixedSizes& sizes);

} // namespace polyloom
