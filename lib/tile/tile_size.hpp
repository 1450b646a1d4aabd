#pragma once

#include "tile/site.hpp"

namespace polyloom {

/// The b with which the deepest tiles of `tree` fit the level 2 cache; 0 if it has no tiles of
/// run-time size.
int usualTileSize(const Job& job, const Node& tree);

} // namespace polyloom
