#include "trial.hpp"

#include "rebuild.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <fstream>
#include <iterator>
#include <sstream>

namespace polyloom::driver {
namespace {

constexpr std::uintmax_t largestFolderMegabytes = 1024;
constexpr std::string_view varies = "[varies]";

std::string checksumOfFile(const fs::path& file) {
  std::string sum;
  std::string block(1U << 20U, '\0');
  for (std::ifstream in(file); in;) {
    const std::size_t size = in.read(block.data(), block.size()).gcount();
    sum = checksum({sum, {block.data(), size}});
  }
  return sum;
}

/// What has become of the files of `before`. Copies have the times of their originals.
std::map<std::string, std::string> changedFiles(const fs::path& before, const fs::path& after) {
  std::map<std::string, std::string> files;
  for (const fs::path& file : fs::recursive_directory_iterator(after)) {
    const fs::path name = file.lexically_relative(after);
    if (!isFile(file)) {
      if (!fs::exists(before / name)) files[name] = "made";
    } else if (!isFile(before / name) ||
               fs::last_write_time(before / name) != fs::last_write_time(file)) {
      files[name] = checksumOfFile(file);
    }
  }
  for (const fs::path& file : fs::recursive_directory_iterator(before))
    if (const fs::path name = file.lexically_relative(before); !fs::exists(after / name))
      files[name] = "removed";
  return files;
}

Words wordsOfLine(const std::vector<std::string_view>& lines, int at) {
  std::istringstream line(at < count(lines) ? std::string(lines[at]) : "");
  return {std::istream_iterator<std::string>(line), {}};
}

std::string masked(const std::string& text, const std::string& first, const std::string& second) {
  if (first == second) return text;
  const auto lines = linesOf(text);
  const auto firstLines = linesOf(first);
  const auto secondLines = linesOf(second);
  std::string result;
  for (int at = 0; at < count(lines); ++at) {
    Words words = wordsOfLine(lines, at);
    const Words a = wordsOfLine(firstLines, at);
    const Words b = wordsOfLine(secondLines, at);
    for (int k = 0; k < std::min({count(words), count(a), count(b)}); ++k)
      if (a[k] != b[k]) words[k] = varies;
    result += contains(words, varies) ? join(words, " ") + "\n" : std::string(lines[at]);
  }
  return result;
}

} // namespace

Words compilerFor(const Words& files) {
  const bool isFortran = std::ranges::any_of(files, isFortranName);
  const bool isCxx = std::ranges::any_of(files, hasCxxSuffix);
  Words compiler = wordsOfVariable(isFortran ? "FC" : isCxx ? "CXX" : "CC", "");
  if (compiler.empty()) compiler = {isFortran ? "gfortran" : isCxx ? "c++" : "cc"};
  return joined({compiler,
                 wordsOfVariable(isFortran ? "FFLAGS"
                                 : isCxx   ? "CXXFLAGS"
                                           : "CFLAGS",
                                 "-O3 -march=native"),
                 {"-ffp-contract=off"}});
}

bool isParallelAlready(const Words& words) {
  const CompilerCommand command(words);
  return std::ranges::any_of(jobsOf(command).compilations,
                             [&](const Job& job) { return hasDirectives(command, job); });
}

Workbench::Workbench(Words arguments, std::string input)
    : arguments_(std::move(arguments)), input_(std::move(input)) {
  copyFolder(".", scratch() / "clean", {fs::canonical(scratch())});
}

/// Links become copies, so that a program cannot write through one. No folder of `above` is
/// entered.
void Workbench::copyFolder(const fs::path& from, const fs::path& to, std::vector<fs::path> above) {
  if (contains(above, fs::canonical(from))) return;
  above.push_back(fs::canonical(from));
  fs::create_directory(to);
  for (const fs::path& entry : entriesOf(from)) {
    const fs::path copy = to / entry.filename();
    std::error_code unreadable;
    if (entry.filename() == ".git") continue;
    if (fs::is_directory(entry, unreadable)) copyFolder(entry, copy, above);
    if (!isFile(entry)) continue;
    bytesCopied_ += fs::file_size(entry);
    if (bytesCopied_ > largestFolderMegabytes << 20U)
      throw Error({"polyloom"}, "the programs run in copies of this folder, which has more than " +
                                    std::to_string(largestFolderMegabytes) +
                                    " MB; use a smaller one");
    if (fs::copy_file(entry, copy, unreadable))
      fs::last_write_time(copy, fs::last_write_time(entry));
  }
}

Run Workbench::run(const fs::path& program, const Words& environment, double timeLimit) {
  const fs::path clean = scratch() / "clean";
  const fs::path folder = scratch() / "folder";
  bytesCopied_ = 0;
  if (!fs::exists(folder)) copyFolder(clean, folder, {});
  fs::remove(scratch() / "program");
  fs::create_hard_link(program, scratch() / "program");
  Run run{runProcess({.words = joined({{"../program"}, arguments_}),
                      .input = input_,
                      .environment = environment,
                      .folder = folder,
                      .timeLimit = timeLimit}),
          changedFiles(clean, folder)};
  if (!run.files.empty()) fs::remove_all(folder);
  return run;
}

Run Mask::operator()(Run run) const {
  run.output = masked(run.output, first_.output, second_.output);
  run.errors = masked(run.errors, first_.errors, second_.errors);
  return run;
}

Words Mask::varyingLines() const {
  const Run run = (*this)(first_);
  const std::string text = run.output + "\n" + run.errors;
  Words lines;
  for (const std::string_view line : linesOf(text))
    if (line.find(varies) != std::string_view::npos) lines.emplace_back(trimmed(line));
  return lines;
}

bool Mask::leavesNumber() const {
  const Run run = (*this)(first_);
  return std::ranges::any_of(run.output + run.errors, isDigit);
}

} // namespace polyloom::driver
