#include "format/decisions.hpp"

#include "deps/proof.hpp"
#include "format/mappings.hpp"
#include "format/plans.hpp"
#include "transform/classify.hpp"
#include "transform/complete.hpp"

namespace polyloom {
namespace {

/// Those of `sched`, or mappings without rows.
std::vector<Mapping> scheduledMappings(const Stream& stream, const Program& program,
                                       bool reassociate) {
  const Section* sched = stream.find("sched");
  std::vector<Mapping> mappings =
      sched != nullptr ? readSched(*sched, program) : std::vector<Mapping>(program.regions.size());
  for (Mapping& mapping : mappings) mapping.reassociate = mapping.reassociate || reassociate;
  return mappings;
}

Plan planOf(const Region& region, const Mapping& mapping) {
  return {.reassociate = mapping.reassociate, .tree = treeOf(region, mapping)};
}

} // namespace

std::vector<Mapping> mappingsInForce(const Stream& stream, const Analysis& analysis,
                                     bool reassociate) {
  const Program& program = analysis.program;
  std::vector<Mapping> mappings = scheduledMappings(stream, program, reassociate);
  const Section* qual = stream.find("qual");
  if (qual != nullptr || stream.find("trafo") != nullptr) {
    std::vector<Mapping> given = readTrafo(stream.require("trafo"), program);
    if (qual != nullptr) readQual(*qual, program, given);
    for (int r = 0; r < count(given); ++r) mappings[r].statements = std::move(given[r].statements);
  }
  for (int r = 0; r < count(mappings); ++r) {
    const Region& region = program.regions[r];
    mappings[r] = classified(region, analysis.dependences[r], completed(region, mappings[r]));
  }
  return mappings;
}

void proveMappings(const Analysis& analysis, const std::vector<Mapping>& mappings,
                   bool assumeLegal) {
  for (int r = 0; r < count(mappings); ++r) {
    const Region& region = analysis.program.regions[r];
    prove(region, analysis.dependences[r], planOf(region, mappings[r]), assumeLegal);
  }
}

std::vector<Plan> plansInForce(const Stream& stream, const Analysis& analysis, bool reassociate) {
  const Program& program = analysis.program;
  if (const Section* tile = stream.find("tile")) {
    const std::vector<Mapping> scheduled = scheduledMappings(stream, program, reassociate);
    std::vector<Plan> plans = readTile(*tile, program);
    for (int r = 0; r < count(plans); ++r)
      plans[r].reassociate = plans[r].reassociate || scheduled[r].reassociate;
    return plans;
  }
  std::vector<Plan> plans;
  if (stream.find("sched") || stream.find("trafo") || stream.find("qual")) {
    for (const Mapping& mapping : mappingsInForce(stream, analysis, reassociate))
      plans.push_back(planOf(program.regions[plans.size()], mapping));
  } else {
    for (const Region& region : program.regions)
      plans.push_back(planOf(region, completed(region, {})));
  }
  return plans;
}

} // namespace polyloom
