#include "link.hpp"

#include "recipe.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <boost/algorithm/string/split.hpp>

#include <cstring>
#include <fstream>
#include <set>

namespace polyloom::driver {
namespace {

/// The support code from `commgen` has symbols that start so.
constexpr std::string_view rankMark = "polyloom_mpi";

/// An ELF file of the type "relocatable" in either byte order, an archive, or LLVM's bitcode.
bool isObjectOrArchive(const std::string& file) {
  constexpr std::size_t type = 16;
  const std::string start = isFile(file) ? firstBytes(file, type + 2) : "";
  if (start.size() < type + 2) return false;
  return start.starts_with("\177ELF") ? start[type] + start[type + 1] == 1
                                      : start.starts_with("!<") || start.starts_with("BC\xC0\xDE");
}

/// The file that the linker takes for -lNAME.
std::string libraryFile(const std::string& name, const Words& folders, bool isStatic) {
  Words names = {"lib" + name + ".so", "lib" + name + ".a"};
  if (isStatic) names.erase(names.begin());
  if (name.starts_with(':')) names = {name.substr(1)};
  for (const std::string& folder : folders)
    for (const std::string& file : names)
      if (isFile(fs::path(folder) / file)) return fs::path(folder) / file;
  return "";
}

Words libraryFolders(const Words& link) {
  return joined({Job{.words = link}.values("-L"), {"/usr/local/lib"}});
}

} // namespace

std::string threadMark(bool isGnu) {
  return isGnu ? "polyloom_needs_libgomp" : "polyloom_needs_libomp";
}

LinkInputs::LinkInputs(const CompilerCommand& command, const Jobs& jobs) {
  if (jobs.link.empty()) return;
  // GCC hides the arguments from a response file in one of its own.
  const Words link = joined({jobs.link, command.words(Input | Linking)});
  const Words folders = libraryFolders(link);
  bool isStatic = false;
  for (int at = 1; at < count(link); ++at) {
    const std::string& word = link[at];
    if (word == "-static" || word == "-Bstatic" || word == "-Bdynamic") {
      isStatic = word != "-Bdynamic";
    } else if (word.starts_with("-l") || link[at - 1] == "-l") {
      const std::string name = word.substr(word.starts_with("-l") ? 2 : 0);
      const std::string file = libraryFile(name, folders, isStatic);
      libraries.emplace("-l" + name, file);
      add(file);
    } else if (link[at - 1] != "-o") {
      add(word);
    }
  }
}

void LinkInputs::add(const std::string& file) {
  if (!isObjectOrArchive(file) || !canonicalFiles.insert(fs::canonical(file)).second) return;
  files.push_back(file);
  // The members of a thin archive lie outside it.
  bool hasRecipes = firstBytes(file, 7) == "!<thin>";
  hasCalls = hasCalls || hasRecipes;
  // Every format, also those for link-time optimisation, holds its symbols' names as plain text.
  constexpr std::size_t blockSize = 1U << 20U;
  constexpr std::size_t overlap = 64;
  std::string block(overlap + blockSize, '\0');
  for (std::ifstream in(file); in; block.replace(0, overlap, block, blockSize)) {
    const std::size_t size = overlap + in.read(block.data() + overlap, blockSize).gcount();
    const auto holds = [&](std::string_view name) {
      return ::memmem(block.data(), size, name.data(), name.size()) != nullptr;
    };
    hasGnuThreads = hasGnuThreads || holds(threadMark(true));
    hasLlvmThreads = hasLlvmThreads || holds(threadMark(false));
    hasRanks = hasRanks || holds(rankMark);
    hasRecipes = hasRecipes || holds(recipeMark);
    hasCalls = hasCalls || holds(callsMark);
  }
  if (hasRecipes) withRecipes.push_back(file);
}

Words threadLibraries(const CompilerCommand& command, const Jobs& jobs, const LinkInputs& inputs) {
  if ((!inputs.hasGnuThreads && !inputs.hasLlvmThreads) || contains(command.words(Linking), "-r"))
    return {};
  // What -fopenmp would add to a link. Asked for by name, it also comes under -nostdlib.
  Words arguments = joined({withoutOpenMp(command.words(Flag)), {"-lm"}});
  if (contains(jobs.link, "-static")) arguments.emplace_back("-static");
  const std::vector<Words> without = commandsFor(command, arguments);
  const std::vector<Words> with = commandsFor(command, joined({arguments, {"-fopenmp"}}));
  Words libraries;
  if (!with.empty() && !without.empty())
    for (const std::string& word : with.back())
      if ((word.starts_with("-l") || word.starts_with("-L")) && !contains(without.back(), word))
        addOnce(libraries, word);
  // LLVM's library also serves GCC's objects, but not the other way round.
  if (inputs.hasLlvmThreads && contains(libraries, "-lgomp")) {
    const std::string versioned = ":libomp.so.5";
    const bool isVersioned = !libraryFile(versioned, libraryFolders(jobs.link), false).empty();
    std::ranges::replace(libraries, std::string("-lgomp"),
                         "-l" + (isVersioned ? versioned : "omp"));
  }
  return libraries;
}

bool canLinkThreads(const CompilerCommand& command) {
  const TemporaryFolder folder;
  const Words link = {"-w", "-fopenmp", "-shared", "-lm", "-o", folder.path() / "empty.so"};
  return command.run(joined({withoutOpenMp(command.words(Flag)), link})).succeeded();
}

std::vector<Symbol> symbolsOf(const Words& files) {
  std::vector<Symbol> symbols;
  if (files.empty()) return symbols;
  const Words options = {"--print-file-name", "--portability", "--"};
  const std::string listing = CompilerCommand({"nm"}).run(joined({options, files})).output;
  // A line is `OBJECT: SYMBOL TYPE ...`.
  for (const std::string_view line : linesOf(listing)) {
    const std::size_t colon = line.rfind(": ");
    if (colon == std::string_view::npos) continue;
    const Words fields = splitWords(line.substr(colon + 2)).value_or(Words());
    if (count(fields) >= 2)
      symbols.push_back({std::string(line.substr(0, colon)), fields[0], fields[1][0]});
  }
  return symbols;
}

Words withInputsReplaced(const Argument& argument, const LinkInputs& inputs,
                         const std::map<std::string, std::string>& replacements) {
  const auto replaced = [&](const std::string& word) {
    const auto library = inputs.libraries.find(word);
    const auto found =
        replacements.find(library != inputs.libraries.end() ? library->second : word);
    return found != replacements.end() ? found->second : word;
  };
  const std::string& first = argument.words[0];
  if (argument.role == Input) return {replaced(first)};
  if (argument.role != Linking) return argument.words;
  if (first.starts_with("-l")) return {replaced("-l" + argument.value)};
  if (!first.starts_with("-Wl,")) return argument.words;
  Words parts;
  boost::algorithm::split(parts, first, [](char letter) { return letter == ','; });
  std::ranges::transform(parts, parts.begin(), replaced);
  return {join(parts, ",")};
}

std::optional<std::string> objectThatStartsMpi(const LinkInputs& inputs) {
  Words starters;
  std::set<std::string> ours;
  for (const auto& [object, symbol, type] : symbolsOf(inputs.files)) {
    const std::string name = lowerCase(symbol.substr(0, symbol.find_last_not_of('_') + 1));
    if (name.find(rankMark) != std::string::npos) ours.insert(object);
    if (type == 'U' &&
        contains(Words{"mpi_init", "mpi_init_thread", "mpi_init_f08", "mpi_init_thread_f08"}, name))
      starters.push_back(object);
  }
  for (const std::string& object : starters)
    if (!ours.contains(object)) return object;
  return std::nullopt;
}

} // namespace polyloom::driver
