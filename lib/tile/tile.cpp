#include "tile/tile.hpp"

#include "deps/proof.hpp"

namespace polyloom {

Plan tile(const Region& region, const Dependences& /*dependences*/, const Mapping& mapping,
          const TileOptions& options) {
  return {.reassociate = mapping.reassociate,
          .vectorBytes = options.machine.vectorBytes,
          .tree = treeOf(region, mapping)};
}

} // namespace polyloom
