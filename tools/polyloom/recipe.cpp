#include "recipe.hpp"

#include "modules.hpp"

#include "support/cursor.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::driver {
namespace {

constexpr std::string_view recipeEnd = "%% end\n";

/// A key, and a string for each word.
std::string recipeLine(std::string key, const Words& words) {
  for (const std::string& word : words) key += " " + inQuotes(word);
  return key + "\n";
}

Words readRecipeLine(Cursor& in, const std::string& key) {
  in.findLine();
  in.expect(key);
  Words words;
  while (!in.atLineEnd()) words.push_back(in.string("a word"));
  return words;
}

} // namespace

// With a map of prefixes, the user has asked for objects that do not tell where they were made.
bool canBeRemade(const Job& job) {
  static constexpr std::string_view obstacles[] = {
      "-fprofile-",         "-ftest-coverage",        "-coverage",
      "-fcoverage-mapping", "-fbranch-probabilities", "-gsplit-dwarf",
      "-split-dwarf",       "-ffile-prefix-map",      "-fdebug-prefix-map",
      "-fmacro-prefix-map", "-finstrument-functions"};
  return job.kind != Job::Kind::Other &&
         std::ranges::none_of(obstacles, [&job](std::string_view flag) { return job.has(flag); });
}

void addRecipe(const std::string& object, const Invocation& invocation,
               const CompilerCommand& command, const Job& job, const Translation& translation) {
  if (!canBeRemade(job) || !isFile(object) || firstBytes(object, 4) != "\177ELF") return;
  Words options;
  for (const Invocation::Given& option : invocation.options)
    if (option.name != "--protect") append(options, spelling(option));
  const Words words = joined({command.program(),
                              command.words(Flag | ModuleFolder),
                              {"-c"},
                              job.source.language,
                              {job.path()}});
  const std::string fingerprint = fingerprintOf(command, job, translation.preprocessed);
  if (fingerprint.empty()) return;
  // A compiler's cache may have linked the object to its own copy, so the file is replaced.
  writeFile(object, readFile(object).contents + std::string(recipeMark) +
                        recipeLine("made", {fs::current_path(), fingerprint, translation.model,
                                            job.kind == Job::Kind::C ? "c" : "fortran"}) +
                        recipeLine("options", options) + recipeLine("command", words) +
                        recipeLine("polyloom-calls", translation.calls) + std::string(recipeEnd));
}

std::optional<Recipe> recipeOf(const fs::path& object) try {
  const std::string bytes = readFile(object).contents;
  const std::size_t start =
      bytes.ends_with(recipeEnd) ? bytes.rfind(recipeMark) : std::string::npos;
  if (start == std::string::npos) return std::nullopt;
  Cursor in(std::string_view(bytes).substr(start + recipeMark.size()), {object, 1, 1});
  const Words made = readRecipeLine(in, "made");
  if (count(made) != 4) return std::nullopt;
  Recipe recipe{
      .folder = made[0], .fingerprint = made[1], .model = made[2], .isFortran = made[3] != "c"};
  recipe.options = readRecipeLine(in, "options");
  recipe.command = readRecipeLine(in, "command");
  recipe.calls = readRecipeLine(in, "polyloom-calls");
  return recipe.command.empty() ? std::nullopt : std::optional(recipe);
} catch (const Error&) {
  // An object with a damaged recipe is an ordinary object.
  return std::nullopt;
}

std::string fingerprintOf(const CompilerCommand& command, const Job& job,
                          std::optional<std::string> preprocessed) {
  const bool isFortran = job.kind == Job::Kind::Fortran;
  if (!preprocessed && isFortran && job.isGnu && !job.has("-cpp"))
    preprocessed = readFile(job.path()).contents;
  if (!preprocessed) preprocessed = preprocessedText(command, job, job.path());
  if (preprocessed->empty()) return "";
  std::string fingerprint = checksum({job.words[0], *preprocessed});
  // What -march=native stands for on this machine.
  for (const std::string& word : job.words)
    if (word.starts_with("-m") || word.starts_with('+'))
      fingerprint = checksum({fingerprint, word});
  if (isFortran)
    for (const std::string& file : filesReadBy(job, *preprocessed))
      fingerprint = checksum({fingerprint, readFile(file).contents});
  return fingerprint;
}

} // namespace polyloom::driver
