#include "common/stage.hpp"
#include "format/comm.hpp"
#include "format/sections.hpp"
#include "lower/dump.hpp"
#include "lower/lower.hpp"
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

std::string dumpAfter(const std::string& pass, const Planned& planned, bool assumeLegal) {
  if (!contains(passNames(), pass))
    throw UsageError("--dump-after takes " + alternatives(passNames()));
  const auto& [program, dependences] = planned.target;
  std::string text;
  for (int r = 0; r < count(planned.plans); ++r) {
    const Region& region = program.regions[r];
    const auto observe = [&](std::string_view name, const Kernel& kernel) {
      if (name == pass) text += dump(kernel, region);
    };
    text += "region " + std::to_string(r + 1) + " at line " + std::to_string(region.location.line) +
            "\n";
    try {
      if (!planned.plans[r].keepsOriginal)
        lowered(region, dependences[r], planned.plans[r], {program.language, assumeLegal, observe});
    } catch (const Unscannable& cause) {
      text += std::string("  # left as it was: ") + cause.what() + "\n";
    } catch (const OutOfBudget&) {
      text += "  # left as it was: its loops are too intricate to write\n";
    }
  }
  return text;
}

std::string writeLoops(const Invocation& invocation) {
  auto [stream, analysis] = StageInput(invocation);
  std::ignore = stream.require("source");
  warnOfUnknownSections(stream);
  const bool assumeLegal = invocation.has("--assume-legal");
  const Planned planned =
      plansInForce(stream, std::move(analysis), invocation.has("--reassociate"), assumeLegal);
  if (const auto pass = invocation.value("--dump-after"))
    return dumpAfter(*pass, planned, assumeLegal);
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
                     generated.blocks[r].empty() ? nullptr : &generated.kernels[r]));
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
       {"--dump-after", "PASS", "in place of the program, write its new loops after this pass"},
       reassociateOption()},
      false};
  return runTool(tool, argc, argv, writeLoops);
}
