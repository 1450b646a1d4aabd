#include "tile/tile.hpp"

#include "tile/shapes.hpp"

namespace polyloom {
namespace {

/// In operations. Below the first, guards and scratch cost more than any shape saves; below the
/// second, waking threads does.
constexpr std::int64_t leastWork = 40'000;
constexpr std::int64_t leastParallelWork = 300'000;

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

/// Vector loops alone gain nothing that the compiler would not find.
bool gains(const Node& node) {
  const bool isTile =
      std::ranges::any_of(node.values, [](const auto& entry) { return !entry.second.isAffine(); });
  return node.mode == Node::Mode::Parallel || node.jam > 1 || isTile ||
         (node.kind == Node::Kind::Hold && node.children[0].mode == Node::Mode::Vector) ||
         std::ranges::any_of(node.children, gains);
}

} // namespace

Plan tile(const Region& region, const Dependences& dependences, const Mapping& mapping,
          const TileOptions& options) {
  const Job job{region, dependences, options, orderOf(region, mapping)};
  Plan plan{.reassociate = mapping.reassociate, .vectorBytes = options.machine.vectorBytes};
  plan.tree.children = planned(Site(job, Nest(region, dependences, mapping.reassociate)));
  if (options.always) return plan;
  plan.keepsOriginal = !gains(plan.tree);
  plan.leastWork = leastWork;
  plan.leastParallelWork = leastParallelWork;
  return plan;
}

} // namespace polyloom
