#include "transform/settle.hpp"

#include "deps/pipelines.hpp"
#include "deps/proof.hpp"
#include "transform/complete.hpp"
#include "transform/split.hpp"

namespace polyloom {
namespace {

/// Completes and classifies the mappings, and returns the plans that do just what they say.
std::vector<Plan> settle(Mapped& mapped, bool assumeLegal) {
  std::vector<Plan> plans;
  for (int r = 0; r < count(mapped.mappings); ++r) {
    const Region& region = mapped.target.program.regions[r];
    Mapping& mapping = mapped.mappings[r];
    mapping =
        classified(region, mapped.target.dependences[r], completed(region, mapping), assumeLegal);
    plans.push_back({.reassociate = mapping.reassociate, .tree = treeOf(region, mapping)});
    settlePipelines(plans.back(), region, mapped.target.dependences[r]);
  }
  return plans;
}

} // namespace

Mapped withPieces(Analysis source, std::vector<Mapping> mappings) {
  for (int r = 0; r < count(mappings); ++r) {
    const std::vector<Portion>& portions = mappings[r].portions;
    if (portions.empty()) continue;
    Region& region = source.program.regions[r];
    source.dependences[r] = split(region, source.dependences[r], portions);
    region = split(region, portions);
  }
  return {std::move(source), std::move(mappings)};
}

Mapped provedMappings(Mapped mapped, bool assumeLegal) {
  const std::vector<Plan> plans = settle(mapped, assumeLegal);
  for (int r = 0; r < count(plans); ++r)
    prove(mapped.target.program.regions[r], mapped.target.dependences[r], plans[r], assumeLegal);
  return mapped;
}

Planned literalPlans(Mapped mapped, bool assumeLegal) {
  std::vector<Plan> plans = settle(mapped, assumeLegal);
  return {std::move(mapped.target), std::move(plans)};
}

Planned originalPlans(Analysis source) {
  std::vector<Plan> plans;
  plans.reserve(source.program.regions.size());
  for (const Region& region : source.program.regions)
    plans.push_back({.tree = treeOf(region, completed(region, {}))});
  return {std::move(source), std::move(plans)};
}

} // namespace polyloom
