#include "common/stage.hpp"
#include "format/edits.hpp"
#include "format/sections.hpp"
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
                          .reassociate = invocation.has("--reassociate")};
  const bool isSync = invocation.has("--sync");
  if (!isSync && !invocation.has("--async")) return options;
  if (isSync && invocation.has("--async"))
    throw UsageError("--sync and --async exclude each other");
  if (options.algorithm == Algorithm::Identity)
    throw UsageError("--algorithm identity moves no loop, so it takes neither --sync nor --async");
  options.nesting = isSync ? Nesting::Synchronous : Nesting::Asynchronous;
  return options;
}

std::vector<Mapping> searchedMappings(const Analysis& analysis, const ScheduleOptions& options) {
  std::vector<Mapping> mappings;
  for (int r = 0; r < count(analysis.program.regions); ++r) {
    const Region& region = analysis.program.regions[r];
    Scheduled scheduled = schedule(region, analysis.dependences[r], options);
    for (const std::string& warning : scheduled.warnings)
      report(diagnostic(region.location, "warning", warning));
    mappings.push_back(std::move(scheduled.mapping));
  }
  return mappings;
}

std::vector<Mapping> steppedMappings(const Analysis& analysis, const Invocation& invocation) {
  std::vector<LoopEdit> edits;
  int line = 0;
  for (const auto& [name, value] : invocation.options)
    if (name == "--step") append(edits, readEdits(value, {name, ++line}, analysis.program));
  std::vector<Mapping> mappings = editedOrder(analysis.program, edits);
  for (Mapping& mapping : mappings) mapping.reassociate = invocation.has("--reassociate");
  return provedMappings(withPieces(analysis, std::move(mappings)), invocation.has("--assume-legal"))
      .mappings;
}

std::string addSchedule(const Invocation& invocation) {
  const ScheduleOptions options = optionsOf(invocation);
  const bool hasSteps = invocation.has("--step");
  for (const std::string name : {"--algorithm", "--sync", "--async"})
    if (hasSteps && invocation.has(name))
      throw UsageError("--step starts from the original order, so it excludes " + name);
  auto [stream, analysis] = StageInput(invocation);
  stream.put("sched", writeSched(analysis.program, hasSteps ? steppedMappings(analysis, invocation)
                                                            : searchedMappings(analysis, options)));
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
      {{"--algorithm", "NAME", "pluto (the default), feautrier, lamport or identity"},
       {"--sync", "", "put the time loops outermost"},
       {"--async", "", "put the space loops outermost"},
       {"--step", "STEP", "interchange, skew, reverse, shift, fuse or distribute loops by name"},
       reassociateOption()}};
  return runTool(tool, argc, argv, addSchedule);
}
