#include "mpi/program.hpp"

#include "comm/template.hpp"
#include "distribute/obstacles.hpp"
#include "emit/page.hpp"
#include "lower/lower.hpp"
#include "mpi/outlined.hpp"
#include "support/text.hpp"

#include <regex>

namespace polyloom {
namespace {

class Distributor final : public Extension {
public:
  Distributor(const Program& program, const std::vector<Dependences>& dependences,
              const std::vector<Plan>& plans, const Communication& communication, bool assumeLegal)
      : program_(program), dependences_(dependences), plans_(plans), communication_(communication),
        assumeLegal_(assumeLegal) {}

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
      routines_ += own.routines;
      return std::move(own.block);
    } catch (const Unscannable& cause) {
      return keep(cause.what());
    } catch (const OutOfBudget&) {
      return keep("its messages are too intricate to write");
    }
  }

  [[nodiscard]] Additions additions(Runtime& runtime) const override {
    const Naming naming{program_.language, runtime};
    const bool isC = program_.language == Language::C;
    if (!isC && !program_.start && routines_.empty()) return {};
    // The section's names for the messengers do not depend on the file's prefix.
    const std::string messengers = std::regex_replace(
        communication_.messengers, std::regex("polyloom[0-9]*_mpi_"), naming.own(""));
    Additions result = (isC ? startUpInC : startUpInFortran)(messengers, program_, naming);
    result.bottom = routines_;
    return result;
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
    const Naming naming{program_.language, runtime};
    const Outlined parts = outlined(region, dependences_[r], distribution.planOr(plans_[r]), kernel,
                                    distribution, naming, r + 1, assumeLegal_);
    Region guarded = region;
    guarded.location = {};
    guarded.checks.push_back({BuildCheck::Kind::Condition, naming.support("ready") + "()"});
    return program_.language == Language::C
               ? printedInC(guarded, launch, parts, block, indent, naming)
               : printedInFortran(guarded, launch, parts, block, program_, naming);
  }

  const Program& program_;
  const std::vector<Dependences>& dependences_;
  const std::vector<Plan>& plans_;
  const Communication& communication_;
  bool assumeLegal_;
  std::string routines_;
};

bool namesMpiInit(std::string_view code, bool isFortran) {
  const std::set<std::string> words = wordsOfCode(code, isFortran);
  return isFortran ? words.contains("mpi_init") || words.contains("mpi_init_thread")
                   : words.contains("MPI_Init") || words.contains("MPI_Init_thread");
}

} // namespace

void checkStartable(const Program& program) {
  const Page page(program, false);
  const bool isFortran = program.language == Language::Fortran;
  // In C a comment may span lines, so the whole file is searched first.
  if (isFortran || namesMpiInit(program.source, false)) {
    for (const std::string_view line : linesOf(program.source)) {
      const bool isComment = program.form.isFixed && line.find_first_of("Cc*") == 0;
      if (!isComment && namesMpiInit(line, isFortran))
        throw Error({program.path, page.lineAt(line.data() - program.source.data())},
                    "this program starts MPI itself, so its loops cannot be distributed");
    }
  }
  if (program.start.value_or(0) > 0 &&
      !contains(std::string_view("\n\r\xBF"), program.source[*program.start - 1]))
    throw Error({program.path, page.lineAt(*program.start)},
                "the first statement of the main program must start a line of this file, so that "
                "MPI can be started before it");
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
