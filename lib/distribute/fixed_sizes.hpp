#pragma once

#include "distribute/distribution.hpp"

namespace polyloom {

struct FixedSizes {
  /// For the tiles of a ratio.
  int b = 1;
  /// Whether tiles that share the work among threads get about `b` too, and not their greatest
  /// size.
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
