#include "common/stage.hpp"
#include "format/sections.hpp"

namespace polyloom {
namespace {

/// Whether the matrices are the user's word, and not an earlier result of the schedule beside them.
bool matricesAreGiven(const Stream& stream) {
  return stream.find("sched") == nullptr ||
         std::ranges::any_of(stream.sections(), [](const Section& section) {
           return section.isBare &&
                  (section.name == "trafo" || section.name == "qual" || section.name == "trc");
         });
}

std::string addMatrices(const Invocation& invocation) {
  if (invocation.has("--polytopes") && invocation.has("--emit"))
    throw UsageError("--polytopes and --emit exclude each other");
  auto [stream, analysis] = StageInput(invocation);
  if (!matricesAreGiven(stream)) stream.drop("trafo");
  const auto [target, mappings] = mappingsInForce(stream, analysis, invocation.has("--reassociate"),
                                                  invocation.has("--assume-legal"));
  if (invocation.has("--polytopes")) return writeTargetPolytopes(target.program, mappings);
  if (invocation.value("--emit") == "sched") return writeSched(analysis.program, mappings);

  stream.put("trafo", writeTrafo(target.program, mappings));
  stream.put("qual", writeQual(target.program, mappings));
  stream.put("trc", writeTrc(analysis.program, mappings));
  return invocation.emitted(stream);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "trafo",
      "[FILE...]",
      "Check, complete, invert and classify the mapping; add the sections trafo, qual and trc.",
      {{"--polytopes", "", "write the target polytopes in place of the stream"},
       reassociateOption()}};
  return runTool(tool, argc, argv, addMatrices);
}
