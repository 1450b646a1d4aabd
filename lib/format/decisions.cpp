#include "format/sections.hpp"

namespace polyloom {
namespace {

bool hasMatrices(const Stream& stream) {
  return stream.find("trafo") != nullptr || stream.find("qual") != nullptr;
}

/// The program in the pieces of `trc`, or else in those of `sched` unless `trafo` has replaced
/// that. Only mappings that come from `sched` have their rows yet.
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

/// The same, with the rows of `trafo` and the qualities of `qual` if they are there.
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

} // namespace

Mapped mappingsInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal) {
  return provedMappings(asGiven(stream, std::move(source), reassociate), assumeLegal);
}

Planned plansInForce(const Stream& stream, Analysis source, bool reassociate, bool assumeLegal) {
  if (const Section* tile = stream.find("tile")) {
    Mapped mapped = piecesInForce(stream, std::move(source), reassociate);
    std::vector<Plan> plans = readTile(*tile, mapped.target.program);
    for (int r = 0; r < count(plans); ++r)
      plans[r].reassociate = plans[r].reassociate || mapped.mappings[r].reassociate;
    return {std::move(mapped.target), std::move(plans)};
  }
  if (!hasMatrices(stream) && stream.find("sched") == nullptr && stream.find("trc") == nullptr)
    return originalPlans(std::move(source));
  return literalPlans(asGiven(stream, std::move(source), reassociate), assumeLegal);
}

} // namespace polyloom
