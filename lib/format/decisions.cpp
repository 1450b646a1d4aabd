#include "format/decisions.hpp"

#include "deps/pipelines.hpp"
#include "deps/proof.hpp"
#include "format/mappings.hpp"
#include "format/plans.hpp"
#include "transform/classify.hpp"
#include "transform/complete.hpp"
#include "transform/split.hpp"

namespace polyloom {
namespace {

bool hasMatrices(const Stream& stream) {
  return stream.find("trafo") != nullptr || stream.find("qual") != nullptr;
}

Mapped withPieces(Analysis analysis, std::vector<Mapping> mappings) {
  for (int r = 0; r < count(mappings); ++r) {
    const std::vector<Portion>& portions = mappings[r].portions;
    if (portions.empty()) continue;
    Region& region = analysis.program.regions[r];
    analysis.dependences[r] = split(region, analysis.dependences[r], portions);
    region = split(region, portions);
  }
  return {std::move(analysis), std::move(mappings)};
}

/// The pieces in force, and the licence to reassociate. The rows are those of `sched`, if that
/// is what the pieces come from.
Mapped piecesInForce(const Stream& stream, Analysis source, bool reassociate) {
  const Program& program = source.program;
  std::vector<Mapping> mappings(program.regions.size());
  if (const Section* sched = stream.find("sched")) mappings = readSched(*sched, program);
  reassociate = reassociate || std::ranges::any_of(mappings, &Mapping::reassociate);
  if (const Section* trc = stream.find("trc"))
    mappings = readTrc(*trc, program);
  else if (hasMatrices(stream))
    mappings.assign(mappings.size(), {});
  for (Mapping& mapping : mappings) mapping.reassociate = reassociate;
  return withPieces(std::move(source), std::move(mappings));
}

Mapped asGiven(const Stream& stream, Analysis source, bool reassociate) {
  Mapped mapped = piecesInForce(stream, std::move(source), reassociate);
  if (!hasMatrices(stream) && stream.find("trc") == nullptr) return mapped;
  const Program& target = mapped.target.program;
  std::vector<Mapping> given = readTrafo(stream.require("trafo"), target);
  if (const Section* qual = stream.find("qual")) readQual(*qual, target, given);
  for (int r = 0; r < count(given); ++r)
    mapped.mappings[r].statements = std::move(given[r].statements);
  return mapped;
}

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

Mapped proved(Mapped mapped, bool assumeLegal) {
  const std::vector<Plan> plans = settle(mapped, assumeLegal);
  for (int r = 0; r < count(plans); ++r)
    prove(mapped.target.program.regions[r], mapped.target.dependences[r], plans[r], assumeLegal);
  return mapped;
}

} // namespace

Mapped checkedMappings(Analysis source, std::vector<Mapping> mappings, bool assumeLegal) {
  return proved(withPieces(std::move(source), std::move(mappings)), assumeLegal);
}

Mapped mappingsInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal) {
  return proved(asGiven(stream, std::move(source), reassociate), assumeLegal);
}

Planned plansInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal) {
  std::vector<Plan> plans;
  if (const Section* tile = stream.find("tile")) {
    Mapped mapped = piecesInForce(stream, std::move(source), reassociate);
    plans = readTile(*tile, mapped.target.program);
    for (int r = 0; r < count(plans); ++r)
      plans[r].reassociate = plans[r].reassociate || mapped.mappings[r].reassociate;
    return {std::move(mapped.target), std::move(plans)};
  }
  if (hasMatrices(stream) || stream.find("sched") != nullptr || stream.find("trc") != nullptr) {
    Mapped mapped = asGiven(stream, std::move(source), reassociate);
    plans = settle(mapped, assumeLegal);
    return {std::move(mapped.target), std::move(plans)};
  }
  for (const Region& region : source.program.regions)
    plans.push_back({.tree = treeOf(region, completed(region, {}))});
  return {std::move(source), std::move(plans)};
}

} // namespace polyloom
