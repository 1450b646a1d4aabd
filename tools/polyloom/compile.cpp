// `polyloom cc` first runs the user's command as it is, so that its messages, status, dependence
// files and Fortran modules are the compiler's own. Only then are the objects of the sources that
// gain replaced by those of their results, and linked again.

#include "commands.hpp"
#include "link.hpp"
#include "modules.hpp"
#include "pipeline.hpp"
#include "rebuild.hpp"
#include "whole_source.hpp"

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

/// Whether a line is `#pragma scop` or Fortran's `!$pragma scop`.
bool hasMarkers(const std::string& source) {
  return std::ranges::any_of(linesOf(source), [](std::string_view line) {
    std::string text = lowerCase(line);
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    return text.starts_with("#pragmascop") || text.find("$pragmascop") == 1;
  });
}

/// Whether it is there, but gives or takes its contents only once, as a pipe does.
bool isStream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || fs::is_other(path, ignored);
}

/// The options of `polyloom FILE` that make it read the job's source as the compiler does.
Invocation readingOf(Invocation invocation, const CompilerCommand& command, const Job& job,
                     const Words& modules) {
  Words compiler =
      joined({command.program(), command.words(Flag | ModuleFolder), job.source.language});
  // cc itself keeps Fortran's arrays where they were, so the result need not move any.
  if (const Words storage = storageFlags(job); !storage.empty() && !invocation.has("--update"))
    append(compiler, job.has("-fopenmp") ? Words{"-frecursive"} : storage);
  invocation.options.push_back({"--compiler", quoteWords(compiler)});
  for (const std::string& file : modules) invocation.options.push_back({"--module", file});
  invocation.operands = {job.path()};
  return invocation;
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
    for (const Job& job : jobs_.compilations) results_.push_back(resultOf(job));
    const bool hasResults = std::ranges::any_of(results_, &Result::has_value);
    const Words original = joined({typed_, threadLibraries(command_, jobs_, inputs_)});
    if (!hasResults && !linksRanks() && messages_.empty()) return becomeCompiler(original);

    const ProcessResult first =
        runAsTyped(joined({original, hasResults ? profileFlags() : Words()}));
    std::string output = first.output;
    if (first.succeeded()) {
      std::fputs(messages_.c_str(), stderr);
      if (!isRefused_ && (hasResults || linksRanks())) output = replaceCode(original, output);
    }
    if (first.succeeded() && isRefused_) {
      removeOutputs();
      return 1;
    }
    if (!output.empty()) writeFile("-", output);
    return first.status;
  }

private:
  /// The text that takes a source's place, if any does.
  using Result = std::optional<std::string>;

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

  Result resultOf(const Job& job) {
    const bool readsStream = std::ranges::any_of(command_.words(Input), isStream);
    if (job.kind == Job::Kind::Other || readsStream) {
      if (invocation_.has("--explain"))
        messages_ +=
            diagnostic({job.path()}, "note",
                       readsStream ? "compiled as it is, since the command reads a stream"
                                   : "compiled as it is, since it is not C, C++ or Fortran") +
            "\n";
      return std::nullopt;
    }
    const std::string source =
        isFile(job.path()) ? firstBytes(job.path(), fs::file_size(job.path())) : "";
    if (trimmed(source).empty()) return std::nullopt;
    if (invocation_.has("--translated"))
      return source.find(generatedFile) != std::string::npos ? Result(source) : std::nullopt;
    const bool speaks = isAsked_ || hasMarkers(source);
    if (job.isCxx) {
      if (const Result whole = translatedWithHeaders(job, source, speaks))
        return whole != source ? whole : std::nullopt;
      // The headers of C++ take long to parse.
      if (!speaks && !invocation_.has("--mpi") && !hasLoopKeyword(source)) return std::nullopt;
    }
    // Most files have nothing to gain, and for those a guess at their modules will do.
    const Words modules = moduleSources(command_, jobs_, job, speaks);
    std::string messages;
    try {
      std::string result = translated(job, modules, messages);
      if (result != source && !speaks)
        if (const Words checked = moduleSources(command_, jobs_, job, true); checked != modules)
          result = translated(job, checked, messages);
      if (speaks) messages_ += messages;
      return result != source ? Result(result) : std::nullopt;
    } catch (const StageFailed& failure) {
      if (failure.status == 2) {
        std::fputs(messages.c_str(), stderr);
        throw;
      }
      // A program that `commgen` refuses would not run.
      isRefused_ = isRefused_ || failure.stage == Commgen;
      // That a file cannot be read is nothing unusual, but any later failure is.
      if (!speaks && failure.stage == Extract && !mayStartRanks(job.path())) return std::nullopt;
      messages_ += messages;
      if (failure.stage != Commgen) passOver(job.path(), "polyloom failed");
      return std::nullopt;
    }
  }

  std::string translated(const Job& job, const Words& modules, std::string& messages) const {
    return Pipeline(readingOf(invocation_, command_, job, modules), &messages).result();
  }

  /// Nothing if the source is to be translated alone, which then also reports any failure.
  Result translatedWithHeaders(const Job& job, const std::string& source, bool speaks) {
    const WholeSource whole(command_, job);
    if (!whole.hasLoopsInHeaders()) return std::nullopt;
    Invocation reading = readingOf(invocation_, command_, job, {});
    reading.operands = {whole.file()};
    std::string messages;
    try {
      const std::string result = Pipeline(reading, &messages).result();
      if (result != whole.text() && !whole.isFaithful()) return std::nullopt;
      if (speaks) messages_ += whole.withOriginalPlaces(messages);
      return result != whole.text() ? result : source;
    } catch (const StageFailed&) {
      return std::nullopt;
    }
  }

  /// Returns what the command is to print, which for the original was `output`.
  std::string replaceCode(const Words& original, const std::string& output) {
    const std::string target = command_.value(Output).value_or("");
    if (isStream(target) && target != "-") return output;
    try {
      return jobs_.link.empty() ? compileResults(output) : linkResults(output);
    } catch (const RebuildFailed& failure) {
      for (const std::string_view line : linesOf(failure.messages))
        if (lowerCase(line).find("error") != std::string::npos) {
          report("polyloom: " + std::string(trimmed(line)));
          break;
        }
      report(passingOver(current_, "polyloom's result does not compile"));
      // The compiler may have removed what the original gave.
      const ProcessResult again = runProcess({.words = original});
      isRefused_ = isRefused_ || !again.succeeded();
      return again.output;
    }
  }

  std::string compileResults(const std::string& output) {
    std::string printed;
    for (int at = 0; at < count(results_); ++at)
      if (const Job& job = jobs_.compilations[at]; results_[at]) {
        current_ = job.path();
        printed += compileResult(command_, job, *results_[at], command_.words(Phase | Output));
      }
    return printed.empty() ? output : printed;
  }

  /// Each source is compiled alone, since -fopenmp is right only for the results.
  std::string linkResults(const std::string& output) {
    const TemporaryFolder scratch;
    Words arguments = {"-w"};
    std::map<std::string, std::string> sourceOfObject;
    int next = 0;
    for (const Argument& argument : command_.arguments()) {
      if (argument.role == Input && next < count(results_) &&
          argument.value == jobs_.compilations[next].path()) {
        const Job& job = jobs_.compilations[next];
        const fs::path folder = scratch.path() / std::to_string(next);
        fs::create_directory(folder);
        const std::string object = folder / fs::path(job.path()).filename().replace_extension(".o");
        current_ = sourceOfObject[object] = job.path();
        if (const Result& result = results_[next++])
          compileResult(command_, job, *result, {"-c", "-o", object});
        else
          compileSource(command_, job, {"-c", "-o", object});
        inputs_.add(object);
        arguments.push_back(object);
      } else if (argument.role != Language && argument.role != Report) {
        append(arguments, argument.words);
      }
    }
    if (const auto object = linksRanks() ? objectThatStartsMpi(inputs_) : std::nullopt) {
      report(diagnostic({sourceOfObject.contains(*object) ? sourceOfObject[*object] : *object},
                        "error",
                        "this program starts MPI itself, so its loops cannot be distributed"));
      isRefused_ = true;
    }
    if (isRefused_ || std::ranges::none_of(results_, &Result::has_value)) return output;
    ProcessResult link =
        command_.run(joined({arguments, threadLibraries(command_, jobs_, inputs_)}));
    if (!link.succeeded()) throw RebuildFailed{std::move(link.errors)};
    return link.output;
  }

  /// Make must not take what the original gave for the outcome of a command that failed.
  void removeOutputs() const {
    Words files;
    if (const std::optional<std::string> output = command_.value(Output))
      files = {*output};
    else if (!jobs_.link.empty())
      files = {"a.out"};
    else
      for (const Job& job : jobs_.compilations)
        files.push_back(
            fs::path(job.path())
                .filename()
                .replace_extension(contains(command_.words(Phase), "-S") ? ".s" : ".o"));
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
  std::vector<Result> results_;
  /// They are held back until the compiler has accepted the original.
  std::string messages_;
  bool isRefused_ = false;
  /// The source whose result is being compiled.
  std::string current_;
};

/// For polyloom.mk: makes the model of the command's source.
int updateModel(const Invocation& invocation, const CompilerCommand& command) {
  const Jobs jobs = jobsOf(command);
  if (!jobs.areKnown)
    std::fputs(command.run(joined({{"-###"}, command.words(~Report)})).errors.c_str(), stderr);
  if (count(jobs.compilations) != 1)
    throw UsageError("--update needs a command of GCC, Clang or Flang with one source");
  const Job& job = jobs.compilations[0];
  return translate(readingOf(invocation, command, job, moduleSources(command, jobs, job, true)));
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
  // Clang would write over the source, and GCC over one that has another name.
  for (const std::string& input : command.words(Input))
    if (input != "-" && wouldOverwrite(command.value(Output).value_or("-"), input))
      throw Error({"polyloom"}, "input file " + shown(input) + " is the same as output file");
  if (command.value(Query) || (!command.value(Input) && !command.value(Linking)))
    return becomeCompiler(words);
  return Build(invocation, words, command)();
}

} // namespace polyloom::driver
