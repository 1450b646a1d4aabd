#include "schedule/schedule.hpp"

#include "schedule/reshaping.hpp"
#include "schedule/schedulers.hpp"
#include "transform/split.hpp"

namespace polyloom {
namespace {

Scheduled identitySchedule(const Region& region) {
  Scheduled result;
  for (const Statement& statement : region.statements) {
    StatementMap& map = result.mapping.statements.emplace_back();
    map.rows = originalRows(region, statement);
    for (const Affine& row : map.rows)
      map.qualities.push_back(row.isConstant() ? Quality::Order : Quality::Unknown);
  }
  return result;
}

Scheduled scheduleWhole(const Task& task, const ScheduleOptions& options) {
  switch (options.algorithm) {
  case Algorithm::Pluto: return plutoSchedule(task, options.nesting);
  case Algorithm::Feautrier: return feautrierSchedule(task, options.nesting);
  case Algorithm::Lamport: return lamportSchedule(task, options.nesting);
  case Algorithm::Identity: break;
  }
  return identitySchedule(task.region);
}

/// For each statement of the region, the most serial loops that any of its portions has.
std::vector<int> serialLoopsOf(const Scheduled& scheduled) {
  const std::vector<Portion>& portions = scheduled.mapping.portions;
  if (portions.empty()) return scheduled.serialLoops;
  std::vector<int> most(portions.back().statement + 1);
  for (int c = 0; c < count(portions); ++c) {
    int& loops = most[portions[c].statement];
    loops = std::max(loops, scheduled.serialLoops[c]);
  }
  return most;
}

/// Whether some statement has fewer serial loops, and none has more.
bool isMoreParallel(const Scheduled& candidate, const Scheduled& best) {
  const std::vector<int> after = serialLoopsOf(candidate);
  const std::vector<int> before = serialLoopsOf(best);
  return after != before && std::ranges::equal(after, before, std::less_equal());
}

bool hasSerialLoop(const Scheduled& scheduled) {
  return std::ranges::any_of(scheduled.serialLoops, [](int loops) { return loops > 0; });
}

void tryAnchors(Scheduled& best, const Region& region, const Dependences& dependences,
                const ScheduleOptions& options) {
  const Anchored anchored(region, dependences);
  if (!anchored.hasAnchors()) return;
  Scheduled candidate =
      scheduleWhole({anchored.region(), anchored.dependences(), {}, options.reassociate}, options);
  anchored.restore(candidate.mapping);
  if (candidate.warnings.empty() && isMoreParallel(candidate, best)) best = std::move(candidate);
}

void trySplitting(Scheduled& best, const Region& region, const Dependences& dependences,
                  const ScheduleOptions& options) {
  for (Splitting& splitting : splittingsOf(region, dependences)) {
    // Folding a domain only makes it tileable, which the other algorithms do not use.
    if (!splitting.frames.empty() && options.algorithm != Algorithm::Pluto) continue;
    const Region pieces = split(region, splitting.portions);
    const Dependences between = split(region, dependences, splitting.portions);
    Scheduled candidate =
        scheduleWhole({pieces, between, std::move(splitting.frames), options.reassociate}, options);
    if (candidate.warnings.size() > best.warnings.size()) return;
    candidate.mapping.portions = std::move(splitting.portions);
    if (isMoreParallel(candidate, best)) best = std::move(candidate);
    if (!hasSerialLoop(best)) return;
  }
}

} // namespace

Scheduled schedule(const Region& region, const Dependences& dependences,
                   const ScheduleOptions& options) {
  Scheduled result = scheduleWhole({region, dependences, {}, options.reassociate}, options);
  // A body that stays as it is written cannot be cut into pieces.
  if (region.written) return result;
  if (options.algorithm == Algorithm::Pluto && hasSerialLoop(result))
    tryAnchors(result, region, dependences, options);
  if (hasSerialLoop(result)) trySplitting(result, region, dependences, options);
  if (options.algorithm == Algorithm::Pluto)
    result.mapping = withBordersPeeled(region, std::move(result.mapping));
  result.mapping.reassociate = options.reassociate;
  return result;
}

} // namespace polyloom
