#include "common/stage.hpp"
#include "format/comm.hpp"
#include "format/decisions.hpp"
#include "report/explain.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

void warnOfUnknownSections(const Stream& stream) {
  for (const Section& section : stream.sections())
    if (!contains(sectionNames(), section.name))
      report(diagnostic({section.location.file, section.location.line - 1}, "warning",
                        "section " + shown(section.name) + " is unknown and has no effect"));
}

std::string writeLoops(const Invocation& invocation) {
  auto [stream, analysis] = StageInput(invocation);
  std::ignore = stream.require("source");
  warnOfUnknownSections(stream);
  const bool assumeLegal = invocation.has("--assume-legal");
  const Planned planned =
      plansInForce(stream, std::move(analysis), invocation.has("--reassociate"), assumeLegal);
  const auto& [target, plans] = planned;
  const Program& program = target.program;
  const bool hasLineDirectives = !invocation.has("--no-line-directives");
  const Section* comm = stream.find("comm");
  const Communication ranks =
      comm != nullptr ? readComm(*comm, planned, assumeLegal) : Communication();
  Generated generated = comm != nullptr ? generateForRanks(program, target.dependences, plans,
                                                           ranks, assumeLegal, hasLineDirectives)
                                        : generate(program, target.dependences, plans, assumeLegal,
                                                   hasLineDirectives);

  if (invocation.has("--explain"))
    for (int r = 0; r < count(plans); ++r)
      report(explain(program, program.regions[r], target.dependences[r], plans[r],
                     !generated.blocks[r].empty()));
  if (invocation.has("--explain") && plans.empty())
    report(diagnostic({program.path}, "note", "no loop nest is taken"));
  for (int r = 0; r < count(ranks.regions) && invocation.has("--explain"); ++r)
    report(explain(program.regions[r], plans[r], ranks.regions[r]));
  for (const std::string& warning : generated.warnings) report(warning);
  if (invocation.has("--strict") && !generated.warnings.empty())
    throw Error({program.path}, counted(count(generated.warnings), "region") +
                                    " had to stay unchanged, which --strict forbids");
  return std::move(generated.source);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "scan",
      "[FILE...]",
      "Prove the decisions in the stream legal, then write the program with its new loops.",
      {{"--explain", "", "say on standard error what is done with each region"},
       {"--no-line-directives", "", "let messages and debuggers point at the output's own lines"},
       reassociateOption()},
      false};
  return runTool(tool, argc, argv, writeLoops);
}
