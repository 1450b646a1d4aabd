#include "tile/tile.hpp"

#include "lower/lower.hpp"
#include "lower/room.hpp"
#include "model/parameters.hpp"
#include "tile/gain.hpp"
#include "tile/shapes.hpp"
#include "tile/tile_size.hpp"

namespace polyloom {
namespace {

/// The rows of `Job::order`. `region` may have tile parameters, which `mapping` lacks.
std::vector<Values> orderOf(const Region& region, const Mapping& mapping,
                            const TileParameters& parameters) {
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
    const std::vector<int> places =
        placesAfterInserting(parameters.first + statement.depth(), parameters.first,
                             parameters.end() - parameters.first);
    for (const Affine& row : map.rows)
      rows.push_back(floorDiv(common, map.denominator) * row.renumbered(places));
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

/// Whether the mapping has a space loop that carries dependences.
bool isAsynchronous(const Mapping& mapping) {
  return std::ranges::any_of(mapping.statements, [](const StatementMap& map) {
    return contains(map.qualities, Quality::Forward);
  });
}

/// Whether all loops have constant lengths, and too little work for the guard ever to pass.
bool isAlwaysSmall(const Site& whole) {
  double work = 0;
  for (int s = 0; s < count(whole.region().statements); ++s) {
    double own = operationsIn(whole.statement(s).body);
    for (const int counter : whole.freeCounters(s))
      own *= static_cast<double>(whole.constantLength(s, counter).value_or(cost::leastWork));
    work += own;
  }
  return work < cost::leastWork;
}

Plan planFor(const Region& region, const Dependences& dependences, const Mapping& mapping,
             const TileOptions& options, const TileParameters& parameters) {
  const Job job{region,
                dependences,
                options,
                orderOf(region, mapping, parameters),
                !options.isPlain && isAsynchronous(mapping),
                parameters};
  Plan plan{.reassociate = mapping.reassociate, .vectorBytes = options.machine.vectorBytes};
  const Site whole(job, Nest(region, dependences, mapping.reassociate));
  plan.tree.children = planned(whole);
  if (options.areRatios) plan.tileSize = usualTileSize(job, plan.tree);
  if (options.always) return plan;
  plan.keepsOriginal = !gainsOverOriginal(whole, plan.tree);
  if (!plan.keepsOriginal && isAlwaysSmall(whole)) {
    plan.keepsOriginal = true;
    plan.tree.note = "its loops are always short";
  }
  plan.leastWork = cost::leastWork;
  plan.leastParallelWork = cost::leastParallelWork;
  return plan;
}

Plan fitted(const Region& region, const Dependences& dependences, const Mapping& mapping,
            const TileOptions& options) {
  TileParameters parameters{.first = region.parameterCount(), .hasRatio = options.areRatios};
  if (!options.areRatios) return planFor(region, dependences, mapping, options, parameters);
  // One more than the deepest nest has loops, since strips may be tiled again.
  for (const Statement& statement : region.statements)
    parameters.origins = std::max(parameters.origins, statement.depth() + 1);
  Widened wide = withTileParameters(region, dependences, parameters);
  wide.plan = planFor(wide.region, wide.dependences, mapping, options, parameters);
  return withoutTileParameters(wide);
}

/// A body that stays as it is written has one loop, and gains only from threads. If it has a tail,
/// the plan keeps the original order, and `scan` proves that the parts before the tails may
/// overlap.
Plan planAsWritten(const Region& region, const Dependences& dependences,
                   const TileOptions& options) {
  const TileParameters parameters{.first = region.parameterCount()};
  const Mapping original{.statements = std::vector<StatementMap>(region.statements.size())};
  const std::vector<Values> order = orderOf(region, original, parameters);
  const Job job{region, dependences, options, order, false, parameters};
  Site site(job, Nest(region, dependences, false));
  const bool isWhole = region.statements.size() == 1;
  Plan plan{.keepsOriginal = region.isSerial || !site.hasThreads() ||
                             (isWhole && !site.nest().isParallel(order[1]))};
  site.loop(order[1], isWhole && !plan.keepsOriginal ? Node::Mode::Parallel : Node::Mode::Serial);
  plan.tree.children = site.above({});
  if (!options.always) plan.leastWork = plan.leastParallelWork = cost::leastParallelWork;
  return plan;
}

/// Whether the plan keeps so many copies of a temporary alive that its guard would turn it down.
bool needsTooMuchScratch(const Region& region, const Dependences& dependences, const Plan& plan) {
  const auto hasCopies = [](const Temporary& temporary) { return temporary.depth > 0; };
  if (plan.keepsOriginal || std::ranges::none_of(dependences.temporaries, hasCopies)) return false;
  try {
    return outgrowsArrays(buffersOf(region, dependences, plan), region, dependences);
  } catch (const Unscannable&) {
    return false;
  } catch (const OutOfBudget&) {
    return false;
  }
}

} // namespace

Plan tile(const Region& region, const Dependences& dependences, const Mapping& mapping,
          const TileOptions& options) {
  if (region.written) return planAsWritten(region, dependences, options);
  Plan plan = fitted(region, dependences, mapping, options);
  if (!needsTooMuchScratch(region, dependences, plan)) return plan;

  // The original order keeps the writers and readers of a temporary together.
  Mapping original{.statements = std::vector<StatementMap>(region.statements.size())};
  original.reassociate = mapping.reassociate;
  plan = fitted(region, dependences, original, options);
  if (needsTooMuchScratch(region, dependences, plan)) {
    // Without its temporaries, the planner takes every dependence through them as binding.
    // What a loop declares has no such dependences, and keeps its copies.
    const auto isLocal = [&region](const Temporary& temporary) {
      return region.arrays[temporary.array].reach == Array::Reach::Local;
    };
    plan =
        fitted(region,
               {dependences.memory, dependences.values, filtered(dependences.temporaries, isLocal)},
               original, options);
  }
  plan.tree.note = "from the original order, as the schedule needs more scratch than the arrays";
  return plan;
}

} // namespace polyloom
