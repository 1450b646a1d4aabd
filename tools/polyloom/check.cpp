#include "commands.hpp"
#include "trial.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <iomanip>
#include <sstream>

#include <unistd.h>

namespace polyloom::driver {
namespace {

constexpr int linesShown = 5;

/// The first lines in which two texts differ.
std::string differingLines(const std::string& name, const std::string& original,
                           const std::string& result) {
  auto before = linesOf(original);
  auto after = linesOf(result);
  const int length = std::max(count(before), count(after));
  before.resize(length);
  after.resize(length);
  std::string text;
  for (int at = 0, found = 0; at < length && found < linesShown; ++at)
    if (before[at] != after[at]) {
      text += name + ", line " + std::to_string(at + 1) + ":\n< " +
              std::string(trimmed(before[at])) + "\n> " + std::string(trimmed(after[at])) + "\n";
      ++found;
    }
  return text;
}

/// Empty if the runs did the same.
std::string differences(const Run& original, const Run& result) {
  std::string text =
      differingLines("standard output", original.output, result.output) +
      differingLines("standard error", original.errors, result.errors) +
      differingLines("status", std::to_string(original.status), std::to_string(result.status));
  std::map<std::string, std::string> files;
  std::ranges::set_symmetric_difference(original.files, result.files,
                                        std::inserter(files, files.end()));
  for (const auto& file : files) text += "the file " + file.first + " differs\n";
  return text;
}

[[noreturn]] void failCheck(const std::string& evidence, const std::string& verdict) {
  std::fputs(evidence.c_str(), stderr);
  throw Error({"polyloom"}, verdict);
}

/// Builds the original, and returns the command that did, without its -o. A program that is
/// parallel already is measured as such; one that only calls the OpenMP library shows that by not
/// linking.
Words buildOriginal(Words command, const std::string& program) {
  if (isParallelAlready(command)) command.emplace_back("-fopenmp");
  const ProcessResult plain = runProcess({.words = joined({command, {"-o", program}})});
  if (!plain.succeeded()) {
    command.emplace_back("-fopenmp");
    if (runProcess({.words = joined({command, {"-o", program}})}).succeeded()) return command;
    failCheck(plain.errors, "the original does not build");
  }
  return command;
}

} // namespace

int check(const Invocation& invocation, const Words& compilerArguments, const Words& arguments) {
  if (compilerArguments.empty()) throw UsageError("check needs a source file");
  if (invocation.has("--mpi")) throw UsageError("check does not run MPI programs");
  Workbench bench(arguments, ::isatty(STDIN_FILENO) != 0 ? "" : readFile("-").contents);
  const std::string original = bench.scratch() / "original";
  const std::string result = bench.scratch() / "result";
  Words command = joined({compilerFor(compilerArguments), compilerArguments, {"-lm"}});
  if (std::ranges::any_of(compilerArguments, isFortranName))
    append(command, {"-J", bench.scratch()});
  command = buildOriginal(command, original);
  Words driver = {toolFolder() / "polyloom", "cc"};
  for (const Invocation::Given& option : invocation.options) append(driver, spelling(option));
  const ProcessResult built =
      runProcess({.words = joined({driver, command, {"-o", result}}), .capturesErrors = false});
  if (!built.succeeded()) return built.status;

  const Run before = bench.run(original);
  const Run after = bench.run(result);
  const Run again = differences(before, after).empty() ? before : bench.run(original);
  const Mask mask(before, again);
  if (const std::string text = differences(mask(before), mask(after)); !text.empty())
    failCheck(text, differences(mask(before), mask(again)).empty()
                        ? "the results differ"
                        : "the results differ, but so do two runs of the original");
  Words varying = mask.varyingLines();
  if (!varying.empty()) {
    const std::string number = std::to_string(count(varying));
    varying.resize(std::min(count(varying), linesShown));
    writeFile("-", "Not compared, since two runs of the original differ there, in " + number +
                       " of the lines:\n  " + join(varying, "\n  ") + "\n");
    if (!mask.leavesNumber())
      failCheck("", "no number that the program prints is the same in each run");
  }
  if (!before.succeeded())
    failCheck(before.errors, "both programs end with status " + std::to_string(before.status));

  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << "The " << (varying.empty() ? "" : "rest of the ")
       << "output is the same. Original: " << before.seconds
       << " s. With polyloom: " << after.seconds
       << " s. Speed-up: " << before.seconds / after.seconds << ".\n";
  if (before.output.empty() && before.errors.empty())
    text << "Neither prints anything, so only their files were compared.\n";
  if (before.seconds < 0.1) text << "The run is too short for its time to mean much.\n";
  writeFile("-", text.str());
  return 0;
}

} // namespace polyloom::driver
