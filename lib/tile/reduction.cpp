#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {

std::optional<Nodes> reductionLoop(Site site) {
  const Values row = site.nextRow().value_or(Values());
  if (site.isJammed() || !site.nest().withoutReductions().isParallel(row)) return std::nullopt;
  std::vector<int> reducing;
  for (const Live& live : site.nest().live())
    if (live.binding.isReduction) addOnce(reducing, live.dependence().target);
  std::ranges::sort(reducing);
  for (const int s : reducing) {
    const Expr* element = updatedElement(site.statement(s));
    const auto moves = [&](int counter) { return variesWith(site, s, *element, counter); };
    if (element == nullptr || std::ranges::any_of(site.freeCounters(s), moves)) return std::nullopt;
    std::optional<Node> hold = buffered(site, Node::Kind::Hold, s, *element, {});
    if (!hold) return std::nullopt;
    site.add(std::move(*hold));
  }
  const bool isInnermost = site.loopsLeft() == 1;
  if (site.hasThreads() && !(isInnermost && site.isRepeated())) {
    site.explain("each thread reduces its own share");
    site.loop(isInnermost ? tilesOf(row, cost::reductionTask) : row, Node::Mode::Parallel);
    return planned(site);
  }
  if (!isInnermost) return std::nullopt;
  site.loop(row, Node::Mode::Vector);
  return planned(site);
}

} // namespace polyloom
