#include "common/stage.hpp"
#include "format/mappings.hpp"
#include "schedule/schedule.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

Algorithm algorithmNamed(const std::string& name) {
  if (name == "pluto") return Algorithm::Pluto;
  if (name == "identity") return Algorithm::Identity;
  throw UsageError("--algorithm takes 'pluto' or 'identity', not " + shown(name));
}

std::string addSchedule(const Invocation& invocation) {
  const ScheduleOptions options{algorithmNamed(invocation.value("--algorithm").value_or("pluto")),
                                invocation.has("--reassociate")};
  auto [stream, analysis] = StageInput(invocation);
  std::vector<Mapping> mappings;
  for (int r = 0; r < count(analysis.program.regions); ++r) {
    const Region& region = analysis.program.regions[r];
    Scheduled scheduled = schedule(region, analysis.dependences[r], options);
    for (const std::string& warning : scheduled.warnings)
      report(diagnostic(region.location, "warning", warning));
    mappings.push_back(std::move(scheduled.mapping));
  }
  stream.put("sched", writeSched(analysis.program, mappings));
  return invocation.emitted(stream);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "schedule",
      "[FILE...]",
      "Decide when and where each statement instance runs; add the section sched.",
      {{"--algorithm", "NAME", "pluto (the default), or identity for the original order"},
       reassociateOption()}};
  return runTool(tool, argc, argv, addSchedule);
}
