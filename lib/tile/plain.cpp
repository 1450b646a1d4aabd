#include "tile/shapes.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

void addVectorLoops(const Nodes& nodes, std::vector<std::string>& names) {
  for (const Node& node : nodes) {
    if (node.mode == Mode::Vector) addOnce(names, node.name);
    addVectorLoops(node.children, names);
  }
}

/// Tiles of the given sizes for all of `band`, parallel rows outermost. Full tiles get a version of
/// their own.
Nodes tiledBand(Site site, const std::vector<Values>& band) {
  std::vector<int> order = consecutive(0, count(band));
  const auto serial =
      std::ranges::stable_partition(order, [&](int r) { return site.nest().isParallel(band[r]); });
  const int parallel = count(band) - count(serial);
  const bool isWavefront = parallel == 0 && band.size() > 1;
  if (isWavefront) site.explain("a wavefront: each row of tiles keeps behind the one before it");
  Node full{.kind = Node::Kind::Full};
  for (int k = 0; k < count(order); ++k) {
    const Mode first = isWavefront && k == 0 ? Mode::Pipelined : Mode::Serial;
    const Tiled tiled =
        site.givenTiles(band[order[k]], order[k], k < parallel ? Mode::Parallel : first);
    if (tiled.size == 0) full.loops.push_back(tiled.name);
  }
  site.enterTile();
  Nodes inside = parallel == 0 ? inSerialTile(site.below()) : planned(site.below());
  if (full.loops.empty()) addVectorLoops(inside, full.loops);
  if (!full.loops.empty()) site.add(std::move(full));
  return site.above(std::move(inside));
}

} // namespace

std::optional<Nodes> plainTiles(Site site) {
  const std::vector<Values> band = site.band();
  if (band.empty()) return std::nullopt;
  if (band.size() > 1 || site.loopsLeft() == 1) return tiledBand(std::move(site), band);
  if (!site.nest().isParallel(band[0])) {
    const std::vector<std::vector<int>> groups = groupsAt(site, band[0]);
    return groups.size() > 1 ? std::optional(inGroups(site, groups)) : std::nullopt;
  }
  site.loop(band[0], site.hasThreads() ? Mode::Parallel : Mode::Serial);
  return planned(site);
}

} // namespace polyloom
