#pragma once

#include "distribute/distribution.hpp"

namespace polyloom {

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
