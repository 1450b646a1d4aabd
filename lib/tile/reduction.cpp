#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {
namespace {

/// The statements in an order in which they may run one after another: each fold alone, and those
/// between two folds together.
std::vector<std::vector<int>> aroundFolds(const Site& site) {
  const auto folds = [&](int s) {
    return std::ranges::any_of(site.nest().live(), [s](const Live& live) {
      return live.binding.isFold && live.dependence().source == s;
    });
  };
  std::vector<std::vector<int>> groups;
  bool wasFold = true;
  for (const std::vector<int>& group : site.nest().groups(false)) {
    const bool isFold = std::ranges::any_of(group, folds);
    append(isFold || wasFold ? groups.emplace_back() : groups.back(), group);
    wasFold = isFold;
  }
  return groups;
}

/// The one assignment of a statement that reduces, within its braces and conditions.
const Expr& assignmentIn(const Expr& body) {
  return body.kind == Expr::Kind::Assign ? body : assignmentIn(body.operands.back());
}

} // namespace

bool holdReductions(Site& site) {
  std::vector<int> reducing;
  for (const Live& live : site.nest().live())
    if (live.binding.isReduction || live.binding.isFold)
      addOnce(reducing, live.dependence().target);
  std::ranges::sort(reducing);
  for (const int s : reducing) {
    const Expr* element = &assignmentIn(site.statement(s).body).operands[0];
    const auto moves = [&](int counter) { return variesWith(site, s, *element, counter); };
    if (std::ranges::any_of(site.freeCounters(s), moves)) return false;
    std::optional<Node> hold = buffered(site, Node::Kind::Hold, s, *element, {});
    if (!hold) return false;
    site.add(std::move(*hold));
  }
  return true;
}

std::optional<Nodes> reductionLoop(Site site) {
  const Values row = site.nextRow().value_or(Values());
  const Nest ordered = site.nest().withoutReductions();
  if (site.isJammed() || !ordered.withoutFolds().isParallel(row) || !ordered.isForward(row))
    return std::nullopt;
  const bool folds = !ordered.isParallel(row);
  const bool isInnermost = site.loopsLeft() == 1;
  const bool takesThreads = site.hasThreads() && !(isInnermost && site.isRepeated()) &&
                            !(folds && site.job().options.isPlain);
  // In an innermost loop a fold gets vectors only if it is alone, and keeps the rest from them.
  if (folds && isInnermost && !takesThreads) {
    const std::vector<std::vector<int>> groups = aroundFolds(site);
    if (groups.size() > 1) return inGroups(site, groups);
    return std::nullopt;
  }
  if (!holdReductions(site)) return std::nullopt;
  if (takesThreads) {
    site.explain("each thread reduces its own share");
    site.loop(isInnermost ? tilesOf(row, cost::reductionTask) : row, Node::Mode::Parallel);
    return planned(site);
  }
  if (!isInnermost) return std::nullopt;
  site.loop(row, Node::Mode::Vector);
  return planned(site);
}

} // namespace polyloom
