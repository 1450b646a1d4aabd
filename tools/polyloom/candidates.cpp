#include "candidates.hpp"

#include "rebuild.hpp"

#include "support/ranges.hpp"

#include <cmath>

namespace polyloom::driver {
namespace {

/// A candidate may take this many times as long as the program that it is compared with, and some
/// seconds more.
constexpr double patience = 5;

} // namespace

Candidates::Candidates(const Invocation& invocation, const Words& arguments)
    : invocation_(invocation), source_(invocation.operands[0]),
      bench_(arguments, isFile("/dev/stdin") ? readFile("-").contents : "") {
  Words flags = {"-fopenmp"};
  for (const Invocation::Given& option : invocation.options) {
    if (option.name == "--module") modules_.push_back(option.value);
    if (option.name == "--with") others_.push_back(option.value);
    if (contains(Words{"-I", "-D", "-U", "-std="}, option.name)) append(flags, spelling(option));
  }
  const Words files = joined({modules_, {source_}, others_});
  compiler_ = joined({compilerFor(files), flags});
  if (const Words command = joined({compiler_, files}); isFortranName(source_)) {
    const Jobs jobs = jobsOf(CompilerCommand(command));
    if (!jobs.compilations.empty() && !isParallelAlready(command))
      append(compiler_, storageFlags(jobs.compilations[0]));
  }
  std::erase_if(invocation_.options, [](const Invocation::Given& option) {
    return contains(Words{"-I", "-D", "-U", "-std=", "--with"}, option.name);
  });
  invocation_.options.push_back({"--compiler", quoteWords(compiler_)});
  append(compiler_, {"-I", folderOf(source_)});
  if (std::ranges::any_of(files, isFortranName)) append(compiler_, {"-J", bench_.scratch()});
}

void Candidates::refuse(const std::string& cause) const {
  throw Error({source_}, cause);
}

ProcessResult Candidates::link(const std::string& source, const fs::path& program) const {
  return runProcess(
      {.words = joined({compiler_, modules_, {source}, others_, {"-o", program, "-lm"}})});
}

std::pair<Candidate, double> Candidates::start() {
  const fs::path original = bench_.scratch() / "original";
  if (const ProcessResult built = link(source_, original); !built.succeeded()) {
    std::fputs(built.errors.c_str(), stderr);
    refuse("it does not build as a program; --with adds what is missing");
  }
  Candidate usual;
  try {
    usual = *build({});
    std::fputs(messages_.c_str(), stderr);
  } catch (const Unfit& unfit) {
    std::fputs(messages_.c_str(), stderr);
    refuse("the default tiling " + unfit.problem);
  }
  if (("\n" + usual.tiling).find("\nregion") == std::string::npos)
    refuse("it has no loops to tile");
  usual.label = "the default";

  expected_ = bench_.run(original, {"POLYLOOM_TILE"});
  if (!expected_.succeeded())
    refuse("the program ends with status " + std::to_string(expected_.status));
  report("the original: " + std::to_string(std::lround(1000 * expected_.seconds)) + " ms");
  if (expected_.output.empty() && expected_.errors.empty() && expected_.files.empty())
    refuse("the program prints nothing and writes no file by which to check a candidate");
  timeLimit_ = patience * expected_.seconds + 5;
  double seconds = timeLimit_;
  for (int attempt = 0, successes = 0; successes < 2; ++attempt) try {
      seconds = std::min(seconds, time(usual));
      ++successes;
    } catch (const Unfit& unfit) {
      if (attempt > successes) refuse("with the default tiling the program " + unfit.problem);
      learnVaryingWords(original);
    }
  timeLimit_ = patience * seconds + 2;
  return {usual, seconds};
}

void Candidates::learnVaryingWords(const fs::path& original) {
  const Run again = bench_.run(original, {"POLYLOOM_TILE"});
  if (!again.succeeded())
    refuse("on a second run the program ends with status " + std::to_string(again.status));
  if (again.files != expected_.files) refuse("two runs of the original write different files");
  mask_ = Mask(expected_, again);
  if (mask_.varyingLines().empty()) return;
  if (!mask_.leavesNumber() && expected_.files.empty())
    refuse("no number that the program prints is the same in each run");
  report("words that differ between two runs of the original are not compared");
  expected_ = mask_(expected_);
}

std::optional<Candidate> Candidates::build(const Words& options) {
  try {
    if (!mapped_) mapped_.emplace(invocation_, &messages_).advanceThrough(Trafo);
    Pipeline pipeline = *mapped_;
    pipeline.advanceThrough(Tile, options);
    Candidate candidate{join(options, " "), sectionOf(pipeline.stream(), "tile")};
    if (!tilings_.insert(candidate.tiling).second) return std::nullopt;
    const fs::path folder = bench_.scratch() / std::to_string(tilings_.size());
    fs::create_directory(folder);
    const std::string result = folder / fs::path(source_).filename();
    writeFile(result, pipeline.result());
    candidate.program = folder.string() + ".program";
    if (!link(result, candidate.program).succeeded()) throw Unfit{"did not compile"};
    return candidate;
  } catch (const StageFailed&) {
    throw Unfit{"was refused"};
  }
}

double Candidates::time(const Candidate& candidate) {
  const std::string size = candidate.size > 0 ? "=" + std::to_string(candidate.size) : "";
  const Run run = mask_(bench_.run(candidate.program, {"POLYLOOM_TILE" + size}, timeLimit_));
  if (run.signal == SIGKILL && run.seconds >= timeLimit_) throw Unfit{"timed out"};
  if (!run.succeeded()) throw Unfit{"ended with status " + std::to_string(run.status)};
  if (run.output != expected_.output || run.errors != expected_.errors)
    throw Unfit{"printed something else"};
  if (run.files != expected_.files) throw Unfit{"wrote other files"};
  return run.seconds;
}

} // namespace polyloom::driver
