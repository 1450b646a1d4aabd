// `polyloom cc` first runs the user's command as it is, so that its messages, status, dependence
// files and Fortran modules are the compiler's own. Only then are the objects of the sources that
// gain replaced by those of their results, and linked again. Each object gets a recipe, by
// which a link makes it again if the sources of other objects let it gain more.

#include "commands.hpp"
#include "link.hpp"
#include "modules.hpp"
#include "rebuild.hpp"
#include "recipe.hpp"
#include "remake.hpp"
#include "vector_calls.hpp"

#include "emit/page.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <cstring>
#include <map>

#include <unistd.h>

namespace polyloom::driver {
namespace {

/// Becomes the compiler, so that signals, standard input and the status are its own.
int becomeCompiler(Words words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  std::signal(SIGXFSZ, SIG_DFL);
  ::execvp(pointers[0], pointers.data());
  const int cause = errno;
  report(diagnostic({"polyloom"}, "error",
                    "cannot run " + shown(words[0]) + ": " + std::strerror(cause)));
  return cause == ENOENT ? 127 : 126;
}

/// Whether it is there, but gives or takes its contents only once, as a pipe does.
bool isStream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || fs::is_other(path, ignored);
}

class Build {
public:
  Build(Invocation invocation, const Words& typed, const CompilerCommand& command)
      : invocation_(std::move(invocation)), typed_(typed), command_(command),
        jobs_(jobsOf(command)), inputs_(command, jobs_),
        isAsked_(invocation_.has("--strict") || invocation_.has("--explain")) {
    // The line directives keep __LINE__, and tell our OpenMP directives from the user's.
    std::erase_if(invocation_.options,
                  [](const auto& option) { return option.name == "--no-line-directives"; });
    if (const auto output = command.value(Output))
      invocation_.options.push_back({"--protect", *output});
  }

  int operator()() {
    if (!jobs_.areKnown && (isAsked_ || invocation_.has("--mpi")))
      passOver("polyloom",
               shown(quoteWords(command_.program())) + " is neither GCC, Clang nor Flang");
    for (const Job& job : jobs_.compilations) translations_.push_back(reportedTranslation(job));
    const bool hasResults = std::ranges::any_of(translations_, hasResult);
    const bool goesOn = hasResults || linksRanks() || linksCalls() || writesObjects();
    const Words original = joined({typed_, threadLibraries(command_, jobs_, inputs_)});
    if (!goesOn && messages_.empty()) return becomeCompiler(original);

    const ProcessResult first =
        runAsTyped(joined({original, hasResults ? profileFlags() : Words()}));
    std::string output = first.output;
    if (first.succeeded()) {
      std::fputs(messages_.c_str(), stderr);
      if (!isRefused_ && goesOn) output = replaceCode(original, output);
    }
    if (first.succeeded() && isRefused_) {
      removeOutputs();
      return 1;
    }
    if (!output.empty()) writeFile("-", output);
    return first.status;
  }

private:
  static bool hasResult(const Translation& translation) { return translation.result.has_value(); }

  [[nodiscard]] bool readsStream() const {
    return std::ranges::any_of(command_.words(Input), isStream);
  }

  [[nodiscard]] bool writesObjects() const {
    return command_.value(Phase) && !contains(command_.words(Phase), "-S") && !readsStream() &&
           std::ranges::any_of(jobs_.compilations, canBeRemade);
  }

  /// Whether a loop may call into another object of the link.
  [[nodiscard]] bool linksCalls() const {
    const auto hasCalls = [](const Translation& source) { return !source.calls.empty(); };
    if (jobs_.link.empty() || readsStream()) return false;
    return inputs_.hasCalls || (std::ranges::any_of(translations_, hasCalls) &&
                                count(translations_) + count(inputs_.withRecipes) > 1);
  }

  /// The file that the job writes under -c or -S.
  [[nodiscard]] std::string outputOf(const Job& job) const {
    const char* suffix = contains(command_.words(Phase), "-S") ? ".s" : ".o";
    return command_.value(Output).value_or(
        fs::path(job.path()).filename().replace_extension(suffix));
  }

  [[nodiscard]] bool linksRanks() const {
    return !jobs_.link.empty() && (invocation_.has("--mpi") || inputs_.hasRanks);
  }

  static ProcessResult runAsTyped(const Words& words) {
    ProcessResult result =
        runProcess({.words = words, .input = std::nullopt, .capturesErrors = false});
    std::fputs(result.errors.c_str(), stderr);
    return result;
  }

  /// A profile is that of the result, and need not fit the source.
  [[nodiscard]] Words profileFlags() const {
    for (const Job& job : jobs_.compilations)
      if (job.has("-fprofile-use") || job.has("-fbranch-probabilities") ||
          job.has("-fprofile-instrument-use"))
        return {job.isGnu ? "-Wno-coverage-mismatch" : "-Wno-profile-instr-out-of-date"};
    return {};
  }

  /// Under --mpi, a main program without polyloom's start-up would run once on every rank.
  [[nodiscard]] bool mayStartRanks(const std::string& file) const {
    return invocation_.has("--mpi") && std::ranges::any_of(jobs_.compilations, [&](const Job& job) {
             return job.path() == file &&
                    (job.kind != Job::Kind::C ||
                     readFile(file).contents.find("main") != std::string::npos);
           });
  }

  [[nodiscard]] std::string passingOver(const std::string& file, const std::string& cause) {
    const std::string objection = invocation_.has("--strict") ? ", which --strict forbids"
                                  : mayStartRanks(file)       ? ", and --mpi cannot do without it"
                                                              : "";
    if (objection.empty())
      return diagnostic({file}, "warning", cause + ", so it is compiled as it is");
    isRefused_ = true;
    return diagnostic({file}, "error", cause + objection);
  }

  void passOver(const std::string& file, const std::string& cause) {
    messages_ += passingOver(file, cause) + "\n";
  }

  Translation reportedTranslation(const Job& job) {
    if (job.kind == Job::Kind::Other || readsStream()) {
      if (invocation_.has("--explain"))
        messages_ +=
            diagnostic({job.path()}, "note",
                       readsStream() ? "compiled as it is, since the command reads a stream"
                                     : "compiled as it is, since it is not C, C++ or Fortran") +
            "\n";
      return {};
    }
    const std::string source =
        isFile(job.path()) ? firstBytes(job.path(), fs::file_size(job.path())) : "";
    if (trimmed(source).empty()) return {};
    if (invocation_.has("--translated"))
      return source.find(generatedFile) != std::string::npos ? Translation{source} : Translation();
    const bool speaks = isAsked_ || hasMarkers(source);
    Translation translation = translationOf(invocation_, command_, jobs_, job, {speaks});
    if (!translation.failure) {
      if (speaks) messages_ += translation.messages;
      return translation;
    }
    const StageFailed failure = *translation.failure;
    if (failure.status == 2) {
      std::fputs(translation.messages.c_str(), stderr);
      throw StageFailed(failure);
    }
    // A program that `commgen` refuses would not run.
    isRefused_ = isRefused_ || failure.stage == Commgen;
    // That a file cannot be read is nothing unusual, but any later failure is.
    if (!speaks && failure.stage == Extract && !mayStartRanks(job.path())) return {};
    messages_ += translation.messages;
    if (failure.stage != Commgen) passOver(job.path(), "polyloom failed");
    return {};
  }

  /// Returns what the command is to print, which for the original was `output`.
  std::string replaceCode(const Words& original, const std::string& output) {
    const std::string target = command_.value(Output).value_or("");
    if (isStream(target) && target != "-") return output;
    try {
      return jobs_.link.empty() ? compileResults(output) : linkResults(output);
    } catch (const RebuildFailed& failure) {
      reportFirstError(failure);
      report(passingOver(current_, "polyloom's result does not compile"));
      // The compiler may have removed what the original gave.
      const ProcessResult again = runProcess({.words = original});
      isRefused_ = isRefused_ || !again.succeeded();
      return again.output;
    }
  }

  /// Compiles a result, unless that changes the calls of the vector library. `file` is what
  /// `target` writes. It holds the source's own code, or is missing if that makes no such calls.
  std::string compileAlike(const Job& job, Translation& translation, const Words& target,
                           const fs::path& file) {
    if (!mustKeepVectorCalls(job)) return compileResult(command_, job, *translation.result, target);
    const std::map<std::string, int> calls = vectorCallsIn(file);
    std::string printed = compileResult(command_, job, *translation.result, target);
    if (vectorCallsIn(file) == calls) return printed;
    if (isAsked_ || invocation_.has("--mpi")) report(passingOver(job.path(), otherVectorCalls));
    translation.result.reset();
    compileSource(command_, job, target);
    return "";
  }

  std::string compileResults(const std::string& output) {
    std::string printed;
    for (int at = 0; at < count(translations_); ++at) {
      const Job& job = jobs_.compilations[at];
      current_ = job.path();
      if (translations_[at].result)
        printed +=
            compileAlike(job, translations_[at], command_.words(Phase | Output), outputOf(job));
      if (writesObjects()) addRecipe(outputOf(job), invocation_, command_, job, translations_[at]);
    }
    return printed.empty() ? output : printed;
  }

  /// Compiles each source alone, since -fopenmp is right only for the results. Returns the
  /// arguments of the command with the objects in the places of the sources.
  std::vector<Argument> compileApart(const fs::path& scratch) {
    const bool needsRecipes = linksCalls();
    std::vector<Argument> arguments;
    int next = 0;
    for (const Argument& argument : command_.arguments()) {
      if (argument.role == Input && next < count(translations_) &&
          argument.value == jobs_.compilations[next].path()) {
        const Job& job = jobs_.compilations[next];
        const fs::path folder = scratch / std::to_string(next);
        fs::create_directory(folder);
        const std::string object = folder / fs::path(job.path()).filename().replace_extension(".o");
        current_ = sourceOfObject_[object] = job.path();
        Translation& translation = translations_[next++];
        const bool needsPlain =
            mustKeepVectorCalls(job) &&
            (job.has("-static") || namesVectorCall(command_.value(Output).value_or("a.out")));
        if (!translation.result || needsPlain) compileSource(command_, job, {"-c", "-o", object});
        if (translation.result) compileAlike(job, translation, {"-c", "-o", object}, object);
        if (needsRecipes) addRecipe(object, invocation_, command_, job, translation);
        inputs_.add(object);
        arguments.push_back({Input, {object}, object});
      } else if (argument.role != Language && argument.role != Report && argument.role != Output) {
        arguments.push_back(argument);
      }
    }
    return arguments;
  }

  std::string linkResults(const std::string& output) {
    const TemporaryFolder scratch;
    const std::vector<Argument> arguments = compileApart(scratch.path());
    const auto wordsWith = [&](const std::map<std::string, std::string>& replacements) {
      Words words = {"-w"};
      for (const Argument& argument : arguments)
        append(words, withInputsReplaced(argument, inputs_, replacements));
      return joined({words, threadLibraries(command_, jobs_, inputs_)});
    };
    const Remade remade =
        remakeAcrossFiles(command_, jobs_, wordsWith({}), inputs_, scratch.path());
    for (const auto& [input, replacement] : remade.inputs) inputs_.add(replacement);
    isRefused_ = remade.isRefused;
    if (const auto object = linksRanks() ? objectThatStartsMpi(inputs_) : std::nullopt) {
      report(diagnostic({sourceOfObject_.contains(*object) ? sourceOfObject_[*object] : *object},
                        "error",
                        "this program starts MPI itself, so its loops cannot be distributed"));
      isRefused_ = true;
    }
    if (isRefused_ || (remade.inputs.empty() && std::ranges::none_of(translations_, hasResult)))
      return output;
    if (current_.empty()) current_ = remade.inputs.begin()->first;
    ProcessResult link = command_.run(joined({wordsWith(remade.inputs), command_.words(Output)}));
    if (!link.succeeded()) throw RebuildFailed{std::move(link.errors)};
    return link.output;
  }

  /// Make must not take what the original gave for the outcome of a command that failed.
  void removeOutputs() const {
    Words files;
    if (!jobs_.link.empty())
      files = {command_.value(Output).value_or("a.out")};
    else
      for (const Job& job : jobs_.compilations) files.push_back(outputOf(job));
    for (const std::string& file : files)
      if (isFile(file)) fs::remove(file);
  }

  Invocation invocation_;
  const Words& typed_;
  const CompilerCommand& command_;
  const Jobs jobs_;
  LinkInputs inputs_;
  /// Whether the user wants to hear of each source that is passed over.
  const bool isAsked_;
  /// One for each compilation.
  std::vector<Translation> translations_;
  /// They are held back until the compiler has accepted the original.
  std::string messages_;
  bool isRefused_ = false;
  /// The source whose result is being compiled.
  std::string current_;
  std::map<std::string, std::string> sourceOfObject_;
};

/// For polyloom.mk: makes the model of the command's source.
int updateModel(const Invocation& invocation, const CompilerCommand& command) {
  const Jobs jobs = jobsOf(command);
  if (!jobs.areKnown)
    std::fputs(command.run(joined({{"-###"}, command.words(~Report)})).errors.c_str(), stderr);
  if (count(jobs.compilations) != 1)
    throw UsageError("--update needs a command of GCC, Clang or Flang with one source");
  const Job& job = jobs.compilations[0];
  Invocation reading = readingOf(invocation, command, job);
  for (const std::string& file : moduleSources(command, jobs, job, true))
    reading.options.push_back({"--module", file});
  return translate(reading);
}

} // namespace

int compile(const Invocation& invocation, const Words& words) {
  if (words.empty()) throw UsageError("cc needs a compiler");
  if (!invocation.operands.empty())
    throw UsageError("expected only options before the compiler, not " +
                     shown(invocation.operands[0]));
  // CMake looks for these tools under the prefix of the compiler's name.
  if (words[0].ends_with("-ar") || words[0].ends_with("-ranlib")) return becomeCompiler(words);
  const CompilerCommand command(words);
  if (invocation.has("--update")) return updateModel(invocation, command);
  if (invocation.has("--with") && !invocation.has("--translated"))
    throw UsageError(
        "with --with an object could go stale; the link reads other sources by itself");
  // Clang would write over the source, and GCC over one that has another name.
  for (const std::string& input : command.words(Input))
    if (input != "-" && wouldOverwrite(command.value(Output).value_or("-"), input))
      throw Error({"polyloom"}, "input file " + shown(input) + " is the same as output file");
  if (command.value(Query) || (!command.value(Input) && !command.value(Linking)))
    return becomeCompiler(words);
  return Build(invocation, words, command)();
}

} // namespace polyloom::driver
