#include "tile/tile_size.hpp"

#include "tile/usage.hpp"

#include <cmath>

namespace polyloom {
namespace {

/// The loops of run-time size around a leaf of the tree.
struct TilePath {
  std::vector<const Node*> tiles;
  bool hasPack = false;
};

void findDeepest(const Node& node, TilePath path, TilePath& best) {
  if (node.size.ratio > 0) path.tiles.push_back(&node);
  path.hasPack = path.hasPack || node.kind == Node::Kind::Pack;
  if (std::pair(path.tiles.size(), path.hasPack) > std::pair(best.tiles.size(), best.hasPack))
    best = path;
  for (const Node& child : node.children) findDeepest(child, path, best);
}

} // namespace

// A tile touches, of each array, a box over as many of its innermost loops as the array has
// dimensions. Of a product only one packed panel need stay in the cache.
int usualTileSize(const Job& job, const Node& tree) {
  TilePath path;
  findDeepest(tree, {}, path);
  if (path.tiles.empty()) return 0;
  std::map<int, int> bytesByArray;
  int rank = 1;
  for (const auto& entry : path.tiles.back()->values)
    for (const Access& access : job.region.statements[entry.first].accesses) {
      const Array& array = job.region.arrays[access.array];
      if (array.rank > 0) bytesByArray[path.hasPack ? 0 : access.array] = array.type.bytes;
      rank = std::max(rank, array.rank);
    }
  rank = std::min({rank, count(path.tiles), path.hasPack ? 2 : rank});
  double bytes = 0;
  for (const auto& entry : bytesByArray) bytes += entry.second;
  bytes = std::max<double>(bytes, cost::narrowestTileElement);
  for (int d = 1; d <= rank; ++d) bytes *= path.tiles[path.tiles.size() - d]->size.ratio;
  const double room = static_cast<double>(job.options.machine.level2Bytes) * cost::level2Share;
  const int size =
      std::clamp(static_cast<int>(std::pow(room / bytes, 1.0 / rank)), 1, cost::largestUsualTile);
  for (const int unit : path.hasPack ? cost::productTileUnits : cost::plainTileUnits)
    if (size >= unit) return size / unit * unit;
  return size;
}

} // namespace polyloom
