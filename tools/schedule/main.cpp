#include "common/stage.hpp"
#include "format/mappings.hpp"
#include "schedule/schedule.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

Algorithm algorithmNamed(const std::string& name) {
  if (name == "pluto") return Algorithm::Pluto;
  if (name == "feautrier") return Algorithm::Feautrier;
  if (name == "lamport") return Algorithm::Lamport;
  if (name == "identity") return Algorithm::Identity;
  throw UsageError("--algorithm takes 'pluto', 'feautrier', 'lamport' or 'identity', not " +
                   shown(name));
}

ScheduleOptions optionsOf(const Invocation& invocation) {
  ScheduleOptions options{.algorithm =
                              algorithmNamed(invocation.value("--algorithm").value_or("pluto")),
                          .reassociate = invocation.has("--reassociate"),
                          .maySplit = false};
  const bool isSync = invocation.has("--sync");
  if (!isSync && !invocation.has("--async")) return options;
  if (isSync && invocation.has("--async"))
    throw UsageError("--sync and --async exclude each other");
  if (options.algorithm == Algorithm::Identity)
    throw UsageError("--algorithm identity moves no loop, so it takes neither --sync nor --async");
  options.nesting = isSync ? Nesting::Synchronous : Nesting::Asynchronous;
  return options;
}

std::string addSchedule(const Invocation& invocation) {
  const ScheduleOptions options = optionsOf(invocation);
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
  const Tool tool{"schedule",
                  "[FILE...]",
                  "Decide when and where each statement instance runs; add the section sched.",
                  {{"--algorithm", "NAME", "pluto (the default), feautrier, lamport or identity"},
                   {"--sync", "", "put the time loops outermost"},
                   {"--async", "", "put the space loops outermost"},
                   reassociateOption()}};
  return runTool(tool, argc, argv, addSchedule);
}
