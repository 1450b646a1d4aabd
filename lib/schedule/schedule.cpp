#include "schedule/schedule.hpp"

#include "schedule/feautrier.hpp"
#include "schedule/lamport.hpp"
#include "schedule/pluto.hpp"

namespace polyloom {
namespace {

Scheduled identitySchedule(const Region& region) {
  Scheduled result;
  for (const Statement& statement : region.statements) {
    StatementMap& map = result.mapping.statements.emplace_back();
    for (int level = 0; level <= statement.depth(); ++level) {
      map.rows.emplace_back(statement.position[level]);
      map.qualities.push_back(Quality::Order);
      if (level == statement.depth()) break;
      map.rows.push_back(
          Affine::variable(region.parameterCount() + level, statement.counters[level].direction));
      map.qualities.push_back(Quality::Unknown);
    }
  }
  return result;
}

} // namespace

Scheduled schedule(const Region& region, const Dependences& dependences,
                   const ScheduleOptions& options) {
  Scheduled result;
  switch (options.algorithm) {
  case Algorithm::Pluto: result = plutoSchedule(region, dependences, options.nesting); break;
  case Algorithm::Feautrier: result = feautrierSchedule(region, dependences, options.nesting); break;
  case Algorithm::Lamport: result = lamportSchedule(region, dependences, options.nesting); break;
  case Algorithm::Identity: result = identitySchedule(region); break;
  }
  result.mapping.reassociate = options.reassociate;
  return result;
}

} // namespace polyloom
