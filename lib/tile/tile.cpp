#include "tile/tile.hpp"

#include "tile/shapes.hpp"

namespace polyloom {
namespace {

/// In operations. Below the first, guards and scratch cost more than any shape saves; below the
/// second, waking threads does.
constexpr std::int64_t leastWork = 40'000;
constexpr std::int64_t leastParallelWork = 300'000;
constexpr std::int64_t longLoop = 64;

std::vector<Values> orderOf(const Region& region, const Mapping& mapping) {
  Int common = 1;
  int mapped = 0;
  int deepest = 0;
  for (int s = 0; s < count(region.statements); ++s) {
    common = lcm(common, mapping.statements[s].denominator);
    mapped = std::max(mapped, count(mapping.statements[s].rows));
    deepest = std::max(deepest, region.statements[s].depth());
  }
  std::vector<Values> order(mapped + 2 * deepest + 1);
  for (int s = 0; s < count(region.statements); ++s) {
    const StatementMap& map = mapping.statements[s];
    const Statement& statement = region.statements[s];
    std::vector<Affine> rows;
    rows.reserve(order.size());
    for (const Affine& row : map.rows) rows.push_back(floorDiv(common, map.denominator) * row);
    rows.resize(mapped);
    for (int d = 0; d <= statement.depth(); ++d) {
      rows.emplace_back(statement.position[d]);
      if (d < statement.depth())
        rows.push_back(
            Affine::variable(region.parameterCount() + d, statement.counters[d].direction));
    }
    rows.resize(order.size());
    for (int r = 0; r < count(order); ++r) order[r][s] = rows[r];
  }
  return order;
}

/// The statements with the most loops whose length is not a constant. They take most of the time.
std::vector<int> heaviestOf(const Site& site) {
  std::map<int, std::vector<int>> byDegree;
  for (const int s : site.nest().statements()) {
    std::vector<int> counters = site.freeCounters(s);
    std::erase_if(counters,
                  [&](int v) { return site.constantLength(s, v).value_or(longLoop) < longLoop; });
    byDegree[count(counters)].push_back(s);
  }
  return byDegree.empty() ? std::vector<int>() : byDegree.rbegin()->second;
}

/// Whether one of `statements` gains. Vector loops alone gain nothing that a compiler would not
/// find.
bool gains(const Node& node, const std::vector<int>& statements) {
  const bool speedsUp = std::ranges::any_of(node.values, [&](const auto& entry) {
    return contains(statements, entry.first) &&
           (node.mode == Node::Mode::Parallel || node.jam > 1 || !entry.second.isAffine());
  });
  return speedsUp ||
         (node.kind == Node::Kind::Hold && node.children[0].mode == Node::Mode::Vector) ||
         std::ranges::any_of(node.children,
                             [&](const Node& child) { return gains(child, statements); });
}

} // namespace

Plan tile(const Region& region, const Dependences& dependences, const Mapping& mapping,
          const TileOptions& options) {
  const Job job{region, dependences, options, orderOf(region, mapping)};
  Plan plan{.reassociate = mapping.reassociate, .vectorBytes = options.machine.vectorBytes};
  const Site whole(job, Nest(region, dependences, mapping.reassociate));
  plan.tree.children = planned(whole);
  if (options.always) return plan;
  plan.keepsOriginal = !gains(plan.tree, heaviestOf(whole));
  plan.leastWork = leastWork;
  plan.leastParallelWork = leastParallelWork;
  return plan;
}

} // namespace polyloom
