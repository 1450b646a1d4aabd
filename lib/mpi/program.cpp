#include "mpi/program.hpp"

#include "distribute/obstacles.hpp"
#include "emit/page.hpp"
#include "lower/lower.hpp"
#include "mpi/printing.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

class Distributor final : public Extension {
public:
  Distributor(const Program& program, const std::vector<Dependences>& dependences,
              const std::vector<Plan>& plans, const Communication& communication, bool assumeLegal)
      : program_(program), dependences_(dependences), plans_(plans), communication_(communication),
        assumeLegal_(assumeLegal), naming_(program) {}

  std::string around(int r, const Kernel& kernel, const std::string& block,
                     const std::string& indent, Runtime& runtime) override {
    if (communication_.regions[r].stages.empty()) return block;
    const auto keep = [&](const std::string& why) {
      warnings.push_back(
          diagnostic(program_.regions[r].location, "warning", "runs on one rank: " + why));
      return block;
    };
    try {
      PrintedRegion own = printed(r, kernel, block, indent, runtime);
      all_.entries += own.entries;
      all_.routines += own.routines;
      return std::move(own.block);
    } catch (const Unscannable& cause) {
      return keep(cause.what());
    } catch (const OutOfBudget&) {
      return keep("its messages are too intricate to write");
    }
  }

  [[nodiscard]] Additions additions() const override {
    return program_.language == Language::C
               ? additionsToC(all_, communication_.messengers, naming_)
               : additionsToFortran(all_, communication_.messengers, program_, naming_);
  }

  std::vector<std::string> warnings;

private:
  PrintedRegion printed(int r, Kernel kernel, const std::string& block, const std::string& indent,
                        Runtime& runtime) const {
    const Region& region = program_.regions[r];
    const Distribution& distribution = communication_.regions[r];
    if (const std::string why = obstacleToDistributing(region, dependences_[r], program_.language);
        !why.empty())
      throw Error(distribution.stages[0].location, "this region cannot be distributed: " + why);
    const Plan launch{.leastWork = distribution.leastWork};
    if (launch.leastWork > 0 && plans_[r].leastWork == 0) {
      Plan measured = plans_[r];
      measured.leastWork = launch.leastWork;
      kernel = lowered(region, dependences_[r], measured, {program_.language, assumeLegal_});
    }
    const Outlined parts = outlined(region, dependences_[r], distribution.planOr(plans_[r]), kernel,
                                    distribution, naming_, r + 1, assumeLegal_);
    return program_.language == Language::C
               ? printedInC(region, launch, parts, block, indent, naming_, runtime)
               : printedInFortran(region, launch, parts, block, program_, naming_, runtime);
  }

  const Program& program_;
  const std::vector<Dependences>& dependences_;
  const std::vector<Plan>& plans_;
  const Communication& communication_;
  bool assumeLegal_;
  Naming naming_;
  PrintedRegion all_;
};

} // namespace

void checkStartable(const Program& program) {
  const Page page(program, false);
  const std::string source = lowerCase(program.source);
  for (const std::string_view name : {"mpi_init", "mpi_init_thread"}) {
    for (std::size_t at = source.find(name); at != std::string::npos;
         at = source.find(name, at + 1)) {
      if ((at == 0 || !isNameCharacter(source[at - 1])) &&
          trimmed(std::string_view(source).substr(at + name.size())).starts_with('('))
        throw Error({program.path, page.lineAt(at)},
                    "this program starts MPI itself, so its loops cannot be distributed");
    }
  }
  if (program.start.value_or(0) > 0 &&
      !contains(std::string_view("\n\r\xBF"), source[*program.start - 1]))
    throw Error({program.path, page.lineAt(*program.start)},
                "the first statement of the main program must start a line of this file, so that "
                "MPI can be started before it");
}

std::string messengerRequests(const Program& program) {
  const Naming naming(program);
  return "call exchange{in(n),out(n)} as " + naming("exchange") + "\nin(n) = broadcast{in(n)} as " +
         naming("broadcast") + "\n";
}

Generated generateForRanks(const Program& program, const std::vector<Dependences>& dependences,
                           const std::vector<Plan>& plans, const Communication& communication,
                           bool assumeLegal, bool hasLineDirectives) {
  checkStartable(program);
  Distributor distributor(program, dependences, plans, communication, assumeLegal);
  Generated result =
      generate(program, dependences, plans, assumeLegal, hasLineDirectives, &distributor);
  append(result.warnings, std::move(distributor.warnings));
  return result;
}

} // namespace polyloom
