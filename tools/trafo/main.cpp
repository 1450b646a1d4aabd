#include "common/stage.hpp"
#include "format/decisions.hpp"
#include "format/mappings.hpp"

namespace polyloom {
namespace {

std::string addMatrices(const Invocation& invocation) {
  auto [stream, analysis] = StageInput(invocation);
  // Beside a schedule, matrices that were not given as a file of their own are an earlier result.
  const Section* old = stream.find("trafo");
  const Section* qual = stream.find("qual");
  if (stream.find("sched") != nullptr && old != nullptr && !old->isBare &&
      (qual == nullptr || !qual->isBare))
    stream.drop("trafo");

  const std::vector<Mapping> mappings =
      mappingsInForce(stream, analysis, invocation.has("--reassociate"));
  proveMappings(analysis, mappings, invocation.has("--assume-legal"));
  stream.put("trafo", writeTrafo(analysis.program, mappings));
  stream.put("qual", writeQual(analysis.program, mappings));
  return invocation.emitted(stream);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "trafo",
      "[FILE...]",
      "Check, complete, invert and classify the mapping; add the sections trafo and qual.",
      {reassociateOption()}};
  return runTool(tool, argc, argv, addMatrices);
}
