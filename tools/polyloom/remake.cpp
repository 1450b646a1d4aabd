#include "remake.hpp"

#include "object_graph.hpp"
#include "rebuild.hpp"
#include "remade_cache.hpp"
#include "vector_calls.hpp"
#include "workers.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <set>

namespace polyloom::driver {
namespace {

/// Whether the linker may bind a call to something else than the one definition of its name.
bool redirectsCalls(const Words& link) {
  static constexpr std::string_view parts[] = {
      "-wrap", "-defsym", "muldefs", "-script", "-allow-multiple-definition", "-just-symbols"};
  return std::ranges::any_of(link, [](const std::string& word) {
    const bool isOption = word.starts_with('-') || word == "muldefs";
    return word.starts_with("-T") || word.ends_with(".ld") || word.ends_with(".lds") ||
           (isOption && !word.starts_with("-plugin") && !word.starts_with("-L") &&
            word.find("-version-script") == std::string::npos &&
            std::ranges::any_of(parts,
                                [&](auto part) { return word.find(part) != std::string::npos; }));
  });
}

class Remaker {
public:
  Remaker(const LinkedObjects& linked, bool isProgram, fs::path scratch)
      : objects_(linked.all()), graph_(objects_), isProgram_(isProgram),
        scratch_(std::move(scratch)) {}

  /// The new objects, by the numbers of the old ones.
  std::map<int, fs::path> operator()(bool& isRefused) {
    std::set<int> pending;
    for (const int caller : graph_.callers())
      if (!takeFromCache(caller)) pending.insert(caller);
    checkSourcesFor(pending);
    // The longest sources go first, so that no core waits for the last.
    std::vector<int> chosen = graph_.callers();
    std::erase_if(chosen, [&](int k) { return !pending.contains(k) || takeFromCache(k); });
    std::ranges::stable_sort(chosen, std::greater(),
                             [this](int k) { return fs::file_size(objects_[k].recipe.source()); });
    const std::vector<int> statuses =
        inParallel(count(chosen), [&](int k) { return remake(chosen[k]); });
    for (int at = 0; at < count(chosen); ++at) {
      const int k = chosen[at];
      if (statuses[at] != 0) {
        isRefused = isRefused || contains(objects_[k].recipe.options, "--strict");
        continue;
      }
      if (isFile(newFileOf(k))) remade_[k] = newFileOf(k);
      cache_.store(keyOf(k), remade_.contains(k) ? readFile(newFileOf(k)).contents : "");
    }
    if (!chosen.empty()) cache_.prune();
    return remade_;
  }

private:
  /// All that the new object for `caller` depends on. An object's recipe stands for its source.
  [[nodiscard]] std::string keyOf(int caller) const {
    std::string key = isProgram_ ? "program " : "library ";
    key += objects_[caller].checksum;
    for (const int k : graph_.neededBy(caller))
      key += (objects_[k].isLinked ? " linked " : " unlinked ") + objects_[k].checksum;
    return key;
  }

  /// An empty entry says that nothing is gained. Reports and kept files need a new run.
  bool takeFromCache(int k) {
    const auto hasOutput = [](const std::string& option) {
      return option == "--explain" || option.starts_with("--keep");
    };
    if (std::ranges::any_of(objects_[k].recipe.options, hasOutput)) return false;
    const std::optional<std::string> bytes = cache_.find(keyOf(k));
    if (!bytes || bytes->empty()) return bytes.has_value();
    fs::create_directory(folderFor(k));
    writeFile(remade_[k] = newFileOf(k), *bytes);
    return true;
  }

  [[nodiscard]] fs::path folderFor(int k) const {
    return scratch_ / ("remade" + std::to_string(k));
  }
  [[nodiscard]] fs::path newFileOf(int k) const {
    return folderFor(k) / objects_[k].file.filename();
  }

  /// Excludes the objects whose sources have changed, among `callers` and those that they need.
  void checkSourcesFor(const std::set<int>& callers) {
    const auto noteOf = [this](int k) { return scratch_ / ("compiler" + std::to_string(k)); };
    std::set<int> unchecked = callers;
    // Where one object is excluded, a more distant one may take its place.
    do {
      const std::vector<int> numbers(unchecked.begin(), unchecked.end());
      inParallel(count(numbers), [&](int at) {
        const Recipe& recipe = objects_[numbers[at]].recipe;
        if (isFile(recipe.source())) writeFile(noteOf(numbers[at]), checkedCompiler(recipe));
        return 0;
      });
      for (const int k : std::exchange(unchecked, {})) {
        compilers_[k] = isFile(noteOf(k)) ? readFile(noteOf(k)).contents : "";
        if (compilers_[k].empty()) graph_.exclude(k);
      }
      for (const int caller : callers)
        for (const int k :
             compilers_[caller].empty() ? std::vector<int>() : graph_.neededBy(caller))
          if (!compilers_.contains(k)) unchecked.insert(k);
    } while (!unchecked.empty());
  }

  /// The --with-compiler of a source, or nothing if it is of no use. Changes the current directory.
  [[nodiscard]] std::string checkedCompiler(const Recipe& recipe) const {
    fs::current_path(recipe.folder);
    const CompilerCommand command(recipe.command);
    const Jobs jobs = jobsOf(command);
    if (count(jobs.compilations) != 1) return "";
    const Job& job = jobs.compilations[0];
    const bool isForLibrary = contains(job.words, "-fPIC") || contains(job.words, "-fpic") ||
                              (job.has("-pic-level") && !job.has("-pic-is-pie"));
    // In a library, polyextract must take exported functions for replaceable. It does so under
    // -fPIC. Fortran exports all.
    if ((!isProgram_ && (!isForLibrary || recipe.isFortran)) ||
        fingerprintOf(command, job) != recipe.fingerprint)
      return "";
    const bool isFlang = recipe.isFortran && !job.isGnu;
    return compilerOf(command, job) +
           (isProgram_ && isForLibrary && !isFlang ? " -fno-semantic-interposition" : "");
  }

  /// The options that name the sources which `caller` needs.
  void addSources(Invocation& invocation, int caller) const {
    for (const int k : graph_.neededBy(caller)) {
      const Recipe& recipe = objects_[k].recipe;
      append(invocation.options, {{"--with", recipe.command.back()},
                                  {"--with-folder", recipe.folder},
                                  {"--with-compiler", compilers_.at(k)},
                                  {"--with-symbols", join(objects_[k].defined, " ") + " "}});
    }
  }

  /// Changes the current directory. Writes no object if nothing would be gained.
  [[nodiscard]] int remake(int k) const {
    const Recipe& recipe = objects_[k].recipe;
    fs::current_path(recipe.folder);
    const CompilerCommand command(recipe.command);
    const Jobs jobs = jobsOf(command);
    const Job& job = jobs.compilations.at(0);
    Invocation invocation = parseOptions(Cc, recipe.options);
    addSources(invocation, k);
    const bool speaks = invocation.has("--explain");
    const bool knowsModules =
        std::ranges::none_of(graph_.modulesLackedBy(k), [&job](const std::string& module) {
          return compiledModuleOf(job, module).has_value();
        });
    const Translation translation =
        translationOf(invocation, command, jobs, job, {speaks, knowsModules, recipe.model});
    const auto giveUp = [&job](const std::string& cause) {
      report(diagnostic({job.path()}, "warning",
                        cause + " with the sources that it calls, so it is linked as it is"));
      return 1;
    };
    if (speaks && !translation.messages.empty())
      report(diagnostic({job.path()}, "note", "read again, with the sources that it calls"));
    if (speaks || translation.failure) std::fputs(translation.messages.c_str(), stderr);
    if (translation.failure) return giveUp("polyloom failed on it");
    if (!translation.result) return 0;
    try {
      fs::create_directory(folderFor(k));
      compileResult(command, job, *translation.result, {"-c", "-o", newFileOf(k)});
      if (!mustKeepVectorCalls(job) ||
          vectorCallsIn(newFileOf(k)) == vectorCallsIn(objects_[k].file))
        return 0;
      if (speaks)
        report(
            diagnostic({job.path()}, "note", std::string("linked as it is: ") + otherVectorCalls));
      fs::remove(newFileOf(k));
      return 0;
    } catch (const RebuildFailed& failure) {
      reportFirstError(failure);
      return giveUp("polyloom's result does not compile");
    }
  }

  const std::vector<LinkedObject>& objects_;
  ObjectGraph graph_;
  /// Whether the link makes an executable, in which no definition can be replaced.
  const bool isProgram_;
  const fs::path scratch_;
  const RemadeCache cache_;
  /// What `checkedCompiler` gave for each object.
  std::map<int, std::string> compilers_;
  std::map<int, fs::path> remade_;
};

} // namespace

Remade remakeAcrossFiles(const CompilerCommand& command, const Jobs& jobs, const Words& arguments,
                         const LinkInputs& inputs, const fs::path& scratch) {
  Remade remade;
  // GCC hides the arguments from a response file in one of its own.
  const Words link = joined({jobs.link, command.words(Linking)});
  if (!inputs.hasCalls || redirectsCalls(link)) return remade;
  const LinkedObjects linked(command, arguments, inputs, scratch);
  const bool isProgram = std::ranges::none_of(link, [](const std::string& word) {
    return contains(Words{"-shared", "--shared", "-Bshareable", "-r", "-i", "--relocatable"}, word);
  });
  remade.inputs = linked.inputsWith(Remaker(linked, isProgram, scratch)(remade.isRefused));
  return remade;
}

} // namespace polyloom::driver
