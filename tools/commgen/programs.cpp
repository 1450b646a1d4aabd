#include "commgen/programs.hpp"

#include "common/process.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// Runs `words SOURCE -o RESULT` in a private folder. The output is the file RESULT, and the errors
/// are all that the program printed.
ProcessResult runOnFile(Words words, const std::string& source, const std::string& suffix) {
  const TemporaryFolder folder;
  const std::string input = folder.path() / ("routines" + suffix);
  const std::string output = folder.path() / "result";
  writeFile(input, source);
  words.insert(words.end(), {input, "-o", output});
  ProcessResult result = runProcess({.words = words});
  if (constexpr int notStarted = 126; result.status >= notStarted && result.signal == 0)
    throw Error({"commgen"}, std::string(trimmed(result.errors)));
  result.errors += result.output;
  if (result.succeeded()) result.output = readFile(output).contents;
  return result;
}

} // namespace

std::string runPreprocessor(const std::string& text, bool isFortran) {
  std::vector<std::string> command = {"cpp", "-P", "-C", "-undef", "-nostdinc", "-w"};
  if (isFortran) command.emplace_back("-traditional-cpp");
  const ProcessResult result = runOnFile(command, text, ".c");
  if (result.succeeded()) return result.output;
  const std::string& messages = result.errors;
  constexpr std::string_view mark = ": error: ";
  for (const std::string_view line : linesOf(messages))
    if (const std::size_t at = line.find(mark); at != std::string_view::npos)
      throw Error({std::string(line.substr(0, at))},
                  std::string(trimmed(line.substr(at + mark.size()))));
  throw Error({"commgen"}, "cpp failed:\n" + std::string(trimmed(messages)));
}

std::string runCompiler(const std::string& compiler, const std::string& source, bool isFortran) {
  const ProcessResult result = runOnFile({compiler, "-c", "-O2", "-fPIC", "-ffp-contract=off"},
                                         source, isFortran ? ".f90" : ".c");
  if (result.succeeded()) return result.output;
  throw Error({"commgen"}, shown(compiler) + " failed:\n" + std::string(trimmed(result.errors)));
}

} // namespace polyloom
