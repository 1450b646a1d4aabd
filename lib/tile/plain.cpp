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

} // namespace

std::optional<Nodes> plainTiles(Site site) {
  const std::vector<int>& sizes = site.job().options.sizes;
  const std::vector<Values> band = site.band();
  if (band.empty()) return std::nullopt;
  if (!site.isInTile() && (band.size() > 1 || site.freeCounters(site.deepest()[0]).size() == 1)) {
    std::vector<Values> tiles;
    std::vector<std::string> names;
    const auto sizeOf = [&](int r) { return sizes[std::min(r, count(sizes) - 1)]; };
    for (int r = 0; r < count(band); ++r) {
      tiles.push_back(tilesOf(band[r], sizeOf(r)));
      names.push_back(tileName(site, band[r]));
    }
    std::vector<int> order = consecutive(0, count(band));
    const auto serial = std::ranges::stable_partition(
        order, [&](int r) { return site.nest().isParallel(band[r]); });
    if (serial.size() == band.size() && band.size() > 1 && site.hasThreads()) {
      site.wavefront({tiles[0], tiles[1]}, names);
      order.erase(order.begin(), order.begin() + 2);
    }
    for (const int r : order) site.tiles(band[r], sizeOf(r), site.nest().isParallel(band[r]));
    site.enterTile();
    Nodes inside = planned(site.at(site.nest()));
    Node full{.kind = Node::Kind::Full};
    addVectorLoops(inside, full.loops);
    if (!full.loops.empty()) site.add(std::move(full));
    return site.above(std::move(inside));
  }
  if (!site.nest().isParallel(band[0])) {
    const std::vector<std::vector<int>> groups = groupsAt(site, band[0]);
    return groups.size() > 1 ? std::optional(inGroups(site, groups)) : std::nullopt;
  }
  const bool isInnermost = site.freeCounters(site.deepest()[0]).size() == 1;
  const Mode outer = site.hasThreads() ? Mode::Parallel : Mode::Serial;
  site.loop(band[0], isInnermost ? Mode::Vector : outer);
  return planned(site);
}

} // namespace polyloom
