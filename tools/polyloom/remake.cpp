#include "remake.hpp"

#include "linked_objects.hpp"
#include "modules.hpp"
#include "rebuild.hpp"
#include "vector_calls.hpp"
#include "workers.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <set>

namespace polyloom::driver {
namespace {

/// An object is made with the sources of at most this many others that it calls, nearest first, so
/// that a link's time grows only with the number of its objects.
constexpr int mostCalledFiles = 48;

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

/// The name in the source of a Fortran procedure: `sweep` for `sweep_`, for gfortran's
/// `__grid_MOD_sweep`, and for flang's `_QMgridPsweep`.
std::string fortranNameOf(const std::string& symbol) {
  const std::size_t capital = symbol.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (capital != std::string::npos)
    return symbol.substr(symbol.find_first_not_of('_', capital + 1));
  return symbol.substr(0, symbol.size() - (symbol.ends_with('_') ? 1 : 0));
}

/// The source of an object, as its recipe compiles it.
struct Compilation {
  fs::path source;
  bool isFortran = false;
  ModuleNames modules;
  /// Its --with-compiler. Empty unless the source is known to be what the object was made of.
  std::string compiler;
};

class Remaker {
public:
  Remaker(const LinkedObjects& linked, bool isProgram, fs::path scratch)
      : objects_(linked.all()), isProgram_(isProgram), scratch_(std::move(scratch)) {
    for (int k = 0; k < count(objects_); ++k) add(k);
  }

  /// The new objects, by the numbers of the old ones.
  std::map<int, fs::path> operator()(bool& isRefused) {
    std::set<int> involved;
    for (const int caller : callers()) {
      const std::vector<int> needed = neededBy(caller);
      involved.insert(needed.begin(), needed.end());
      involved.insert(caller);
    }
    checkSources({involved.begin(), involved.end()});
    areChecked_ = true;
    // The longest sources go first, so that no core waits for the last.
    std::vector<int> chosen = callers();
    std::ranges::stable_sort(chosen, std::greater(),
                             [this](int k) { return fs::file_size(compilations_[k].source); });
    const std::vector<int> statuses =
        inParallel(count(chosen), [&](int k) { return remake(chosen[k]); });
    std::map<int, fs::path> remade;
    for (int k = 0; k < count(chosen); ++k) {
      const int object = chosen[k];
      if (statuses[k] == 0 && isFile(newFileOf(object))) remade[object] = newFileOf(object);
      isRefused =
          isRefused || (statuses[k] != 0 && contains(objects_[object].recipe.options, "--strict"));
    }
    return remade;
  }

private:
  void add(int k) {
    const Recipe& recipe = objects_[k].recipe;
    Compilation& own =
        compilations_.emplace_back(Compilation{recipe.folder / recipe.command.back()});
    own.isFortran = recipe.isFortran;
    if (own.isFortran && isFile(own.source)) own.modules = moduleNamesIn(own.source);
    for (const std::string& module : own.modules.defined) definersOfModules_[module].insert(k);
    for (const std::string& symbol : objects_[k].defined) {
      definers_.emplace(symbol, k);
      if (own.isFortran) definersInFortran_.emplace(fortranNameOf(symbol), k);
    }
  }

  [[nodiscard]] bool isUsable(int k) const {
    return !areChecked_ || !compilations_[k].compiler.empty();
  }

  /// The usable objects in the language of `caller` that define these names.
  [[nodiscard]] std::vector<int> definersOf(const std::multimap<std::string, int>& definers,
                                            const Words& names, int caller) const {
    std::vector<int> found;
    for (const std::string& name : names)
      for (auto [entry, end] = definers.equal_range(name); entry != end; ++entry)
        if (const int k = entry->second;
            k != caller && isUsable(k) &&
            compilations_[k].isFortran == compilations_[caller].isFortran)
          addOnce(found, k);
    return found;
  }

  [[nodiscard]] std::vector<int> calledByLoopsOf(int caller) const {
    return definersOf(compilations_[caller].isFortran ? definersInFortran_ : definers_,
                      objects_[caller].recipe.calls, caller);
  }

  [[nodiscard]] std::vector<int> callers() const {
    std::vector<int> all = consecutive(0, count(objects_));
    std::erase_if(all, [this](int k) {
      return !objects_[k].isLinked || !isUsable(k) || calledByLoopsOf(k).empty();
    });
    return all;
  }

  /// The one object that defines `module`, if it is usable.
  [[nodiscard]] std::optional<int> definerOfModule(const std::string& module) const {
    const auto found = definersOfModules_.find(module);
    if (found == definersOfModules_.end() || count(found->second) > 1) return std::nullopt;
    const int k = *found->second.begin();
    return isUsable(k) ? std::optional(k) : std::nullopt;
  }

  /// The objects whose sources `caller` is read with, each after those whose modules it uses.
  [[nodiscard]] std::vector<int> neededBy(int caller) const {
    std::vector<int> called = calledByLoopsOf(caller);
    for (int next = 0; next < count(called) && count(called) < mostCalledFiles; ++next)
      for (const int k : definersOf(definers_, objects_[called[next]].undefined, caller))
        addOnce(called, k);
    called.resize(std::min(count(called), mostCalledFiles));
    std::vector<int> needed;
    std::set<int> visited;
    const std::function<void(int)> visit = [&](int k) {
      if (!visited.insert(k).second) return;
      for (const std::string& module : compilations_[k].modules.used)
        if (const std::optional<int> definer = definerOfModule(module)) visit(*definer);
      if (k != caller) needed.push_back(k);
    };
    visit(caller);
    for (const int k : called) visit(k);
    return needed;
  }

  [[nodiscard]] fs::path folderFor(int k) const {
    return scratch_ / ("remade" + std::to_string(k));
  }
  [[nodiscard]] fs::path newFileOf(int k) const {
    return folderFor(k) / objects_[k].file.filename();
  }

  /// Sets `compiler` for those of these objects whose sources are unchanged.
  void checkSources(const std::vector<int>& numbers) {
    const auto noteOf = [this](int k) { return scratch_ / ("compiler" + std::to_string(k)); };
    inParallel(count(numbers), [&](int at) {
      const int k = numbers[at];
      if (isFile(compilations_[k].source))
        writeFile(noteOf(k), checkedCompiler(objects_[k].recipe));
      return 0;
    });
    for (const int k : numbers)
      if (isFile(noteOf(k))) compilations_[k].compiler = readFile(noteOf(k)).contents;
  }

  /// Changes the current directory.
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
    for (const int k : neededBy(caller)) {
      const Recipe& recipe = objects_[k].recipe;
      append(invocation.options, {{"--with", recipe.command.back()},
                                  {"--with-folder", recipe.folder},
                                  {"--with-compiler", compilations_[k].compiler},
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
        std::ranges::all_of(compilations_[k].modules.used, [&](const std::string& module) {
          return definerOfModule(module) || !compiledModuleOf(job, module);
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
      return 1;
    } catch (const RebuildFailed& failure) {
      reportFirstError(failure);
      return giveUp("polyloom's result does not compile");
    }
  }

  const std::vector<LinkedObject>& objects_;
  /// Whether the link makes an executable, in which no definition can be replaced.
  const bool isProgram_;
  const fs::path scratch_;
  std::vector<Compilation> compilations_;
  /// By the linker's name, and by that in a Fortran source.
  std::multimap<std::string, int> definers_;
  std::multimap<std::string, int> definersInFortran_;
  std::map<std::string, std::set<int>> definersOfModules_;
  /// Until the sources are checked, all count as usable.
  bool areChecked_ = false;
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
