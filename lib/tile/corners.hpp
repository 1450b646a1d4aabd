#pragma once

#include "tile/site.hpp"

#include <functional>

namespace polyloom {

/// The instances of an update that meet `condition`, as candidates for a register block. `sum` is
/// the counter along which it updates its element.
struct Core {
  int statement = 0;
  int sum = 0;
  Conjunction condition;
};

/// Instances of a tile that run together.
struct Phase {
  /// The instances are those of `members` that no earlier phase has.
  Members members;
  Site site;
  /// The cores among them.
  std::vector<Core> cores;
  /// Whether they are one core whose sum has the same range all over the tile.
  bool isBulk = false;
};

/// Whether a bound of the core's sum depends on the counter that `row` follows.
bool hasCorner(const Site& site, const Core& core, const Values& row);

/// Cuts each core of a tile into its bulk and its corners, where the range of the sum depends on
/// the place in the tile, and orders these and the other statements by their dependences.
///
///     k < j   =>   k < 32 * floor(j / 32) (bulk),   32 * floor(j / 32) <= k < j (corner)
///
/// Returns no phase if that leaves no bulk on its own.
std::vector<Phase> cutCorners(const Site& site, const std::vector<Core>& cores,
                              const std::vector<Tiled>& tiles);

/// The chain of `site` above the phases, each as `plan` has it.
Nodes inPhases(const Site& site, const std::vector<Phase>& phases,
               const std::function<Nodes(const Phase&)>& plan);

} // namespace polyloom
