#include "rebuild.hpp"

#include "directives.hpp"
#include "link.hpp"
#include "stand_in.hpp"

#include "common/tool.hpp"
#include "emit/page.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::driver {
namespace {

constexpr Awake everything = {.all = true, .conditionalLines = true};

std::string outputOrFailure(ProcessResult result) {
  if (!result.succeeded()) throw RebuildFailed{std::move(result.errors)};
  return std::move(result.output);
}

bool isFixedForm(const Job& job) {
  bool isFixed = contains(Words{".f", ".for", ".ftn", ".fpp", ".f77"}, suffixOf(job.path()));
  for (const std::string& word : job.words)
    if (word == "-ffixed-form" || word == "-ffree-form") isFixed = word == "-ffixed-form";
  return isFixed;
}

/// Flang's preprocessor cannot run alone without dropping directives.
bool isFlang(const Job& job) {
  return job.kind == Job::Kind::Fortran && !job.isGnu;
}

bool isPreprocessedApart(const Job& job) {
  return job.kind == Job::Kind::C || (job.isGnu && job.has("-cpp") && !job.has("-nocpp"));
}

Dialect dialectOf(const Job& job) {
  return {.isFortran = job.kind == Job::Kind::Fortran,
          .isFixedForm = isFixedForm(job),
          .hasMacros = isFlang(job),
          .includeFolders = joined({{folderOf(job.path())}, job.values("-I"), job.values("-J")})};
}

/// The options that name files such as k.gcno and k.dwo as the user's command does. Only where that
/// links do their names not follow from the object's.
Words auxiliaryNames(const CompilerCommand& command, const Job& job) {
  Words words = command.words(Temporaries);
  if (command.value(Phase)) return words;
  for (const char* option : {"-dumpdir", "-dumpbase", "-dumpbase-ext"})
    for (const std::string& value : job.values(option)) append(words, {option, value});
  return words;
}

/// One result on its way to the compiler.
class Rebuild {
public:
  Rebuild(const CompilerCommand& command, const Job& job, const std::string& result)
      : command_(command), job_(job), dialect_(dialectOf(job)), text_(result),
        flags_(quietFlags(command, job, scratch_.path())) {
    // The library is a burden on every link, so only a result with threads gets it.
    const bool wantsThreads =
        siftDirectives(result, job.path(), dialect_, everything, everything).hasThreadsOfOurs;
    hasThreads_ = job.hasOpenMp() || (wantsThreads && canLinkThreads(command));
    if (wantsThreads && !hasThreads_) warnOfOneThread("the compiler has no OpenMP library");
    if (job.hasOpenMp()) return;
    // The user's code must not see that OpenMP is on. Ours tests another macro too.
    flags_ = joined({{"-U_OPENMP"}, withoutOpenMp(flags_)});
    if (hasThreads_) flags_.emplace_back("-DPOLYLOOM_OPENMP");
  }

  std::string compile(const Words& target) {
    if (isPreprocessedApart(job_)) preprocess();
    const Sifted sifted = siftDirectives(text_, job_.path(), dialect_,
                                         hasThreads_ ? everything : Awake{.simd = true}, theirs());
    text_ = sifted.text + (hasThreads_ ? mark() : "");
    if (!job_.hasOpenMp()) append(flags_, flagsForDirectives(sifted));
    return outputOrFailure(
        command_.run(joined({flags_, auxiliaryNames(command_, job_), target, writeInput()}), true));
  }

private:
  void warnOfOneThread(const std::string& cause) const {
    report(diagnostic({job_.path()}, "warning", cause + ", so the new loops run on one thread"));
  }

  [[nodiscard]] Words flagsForDirectives(const Sifted& sifted) const {
    if (!sifted.remainder.empty()) {
      warnOfOneThread(sifted.remainder);
      return {};
    }
    // Flang has no -fopenmp-simd.
    if (!hasThreads_ && !isFlang(job_)) return {"-fopenmp-simd"};
    return joined({{"-fopenmp"}, storageFlags(job_)});
  }

  void preprocess() {
    const fs::path file = writeStandIn(job_, text_, scratch_.path());
    // Macros in C's directives are expanded only under -fopenmp, which must go straight to the
    // preprocessor: the compiler would add -pthread, and with it the macro _REENTRANT.
    const Words mode =
        job_.kind == Job::Kind::C ? Words{"-E", "-Xpreprocessor", "-fopenmp"} : Words{"-E"};
    const ProcessResult result = command_.run(joined({flags_, mode, job_.source.language, {file}}));
    text_ = withOriginalPaths(outputOrFailure(result), job_, file);
  }

  [[nodiscard]] Awake theirs() const {
    if (job_.hasOpenMp()) return everything;
    Awake awake{.simd = contains(job_.words, "-fopenmp-simd")};
    // Whether these flags wake conditional lines depends on the compiler's version.
    if (dialect_.isFortran && (awake.simd || job_.has("-fopenacc"))) {
      const std::string probe = scratch_.path() / "probe.f90";
      writeFile(probe, "!$    )\n      end\n");
      awake.conditionalLines =
          !command_
               .run(joined(
                   {command_.words(Flag), {"-w", "-fsyntax-only", probe, "-o", probe + ".o"}}))
               .succeeded();
    }
    return awake;
  }

  /// Defines `threadMark` so that any number of objects may do so.
  [[nodiscard]] std::string mark() const {
    const std::string name = threadMark(job_.isGnu);
    if (job_.kind == Job::Kind::C)
      return "# 1 " + std::string(generatedFile) +
             "\n__attribute__((__weak__, __visibility__(\"hidden\"))) char " + name + " = 1;\n";
    return "      module polyloom_mark\n      integer mark\n      common /" + name +
           "/ mark\n      end module\n";
  }

  /// Returns the words that give the text to the compiler. Its first line marker names the source
  /// for debuggers, and tells gfortran where included files and modules are.
  Words writeInput() {
    if (isFlang(job_))
      return joined({job_.source.language, {writeStandIn(job_, text_, scratch_.path())}});
    fs::path file = scratch_.path() / fs::path(job_.path()).filename();
    if (job_.kind == Job::Kind::C) {
      writeFile(file.replace_extension(job_.isCxx ? ".ii" : ".i"), text_);
      // The preprocessor has converted the text already.
      return {"-finput-charset=UTF-8", "-x", job_.isCxx ? "c++-cpp-output" : "cpp-output", file};
    }
    const std::string source = readFile(job_.path()).contents;
    const bool hasMarker = job_.has("-fpreprocessed") && source.starts_with("# ");
    const std::string marker =
        hasMarker ? source.substr(0, source.find('\n') + 1) : lineMarker(1, job_.path());
    // Under -fpreprocessed, gfortran misreads any code on the first two lines.
    writeFile(file, marker + marker + text_);
    const char* form = dialect_.isFixedForm ? "-ffixed-form" : "-ffree-form";
    // The debugging information is not to name the temporary folder of -J.
    return {"-gno-record-gcc-switches", "-nocpp", "-fpreprocessed", form, "-x", "f95", file};
  }

  const CompilerCommand& command_;
  const Job& job_;
  const TemporaryFolder scratch_;
  const Dialect dialect_;
  std::string text_;
  Words flags_;
  bool hasThreads_ = false;
};

} // namespace

void reportFirstError(const RebuildFailed& failure) {
  for (const std::string_view line : linesOf(failure.messages))
    if (lowerCase(line).find("error") != std::string::npos)
      return report("polyloom: " + std::string(trimmed(line)));
}

std::string compileResult(const CompilerCommand& command, const Job& job, const std::string& result,
                          const Words& target) {
  return Rebuild(command, job, result).compile(target);
}

void compileSource(const CompilerCommand& command, const Job& job, const Words& target) {
  const TemporaryFolder scratch;
  outputOrFailure(command.run(joined({quietFlags(command, job, scratch.path()),
                                      auxiliaryNames(command, job),
                                      target,
                                      job.source.language,
                                      {job.path()}}),
                              true));
}

bool hasDirectives(const CompilerCommand& command, const Job& job) {
  if (job.kind == Job::Kind::Other) return false;
  const Words preprocess = {"-w", "-fopenmp", "-E", job.path()};
  const std::string text = isPreprocessedApart(job)
                               ? command.run(joined({command.words(Flag), preprocess})).output
                               : readFile(job.path()).contents;
  return siftDirectives(text, job.path(), dialectOf(job), {}, {}).hasDirectivesOfUser;
}

Words quietFlags(const CompilerCommand& command, const Job& job, const fs::path& folder) {
  Words flags = joined({command.words(Flag), {"-w"}});
  std::erase(flags, "-Werror");
  if (job.kind != Job::Kind::Fortran) return flags;
  if (const std::optional<std::string> own = command.value(ModuleFolder))
    append(flags, {"-I", *own});
  return joined({flags, {"-J", folder}});
}

Words storageFlags(const Job& job) {
  if (job.kind != Job::Kind::Fortran || !job.isGnu || job.has("-fmax-stack-var-size=") ||
      job.has("-frecursive"))
    return {};
  // This is the limit that holds without -fopenmp. Naming it takes -fstack-arrays from -Ofast.
  Words flags = {"-fmax-stack-var-size=65536"};
  const Words levels = job.values("-O");
  if (!levels.empty() && levels.back() == "fast" && !job.has("-fno-stack-arrays"))
    flags.emplace_back("-fstack-arrays");
  return flags;
}

} // namespace polyloom::driver
