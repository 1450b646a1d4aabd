#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"
#include "model/tree.hpp"
#include "tile/machine.hpp"

#include <vector>

namespace polyloom {

struct TileOptions {
  Machine machine;
  /// Sizes for rectangular tiles, outermost loop first; the last stands for all further loops. If
  /// there are none, the cache model chooses sizes and shapes.
  std::vector<int> sizes;
  /// Whether those are multiples of a size b that is read when the program runs.
  bool areRatios = false;
  /// Use no Save, no Pipelined loop and no TileSize, so that the tree can be cut at its parallel
  /// loops.
  bool isPlain = false;
  /// Run the new code, on all threads, however little work there is and even if nothing is gained.
  bool always = false;
};

/// Fits a legal mapping to the machine.
Plan tile(const Region& region, const Dependences& dependences, const Mapping& mapping,
          const TileOptions& options);

} // namespace polyloom
