#include "options.hpp"

#include "common/tool.hpp"
#include "support/ranges.hpp"

namespace polyloom::driver {
namespace {

constexpr unsigned noStage = 0;
constexpr unsigned deciding = Schedule | Trafo | Tile | Commgen | Scan;
constexpr unsigned everyStage = Extract | deciding;
constexpr unsigned everyMode = Plain | Cc | Check | Tune;
/// `tune` chooses the tiles itself, and writes no program.
constexpr unsigned butTune = Plain | Cc | Check;

struct Row {
  Option option;
  /// The stages that get it. The driver itself reads the options that have none.
  unsigned stages = noStage;
  unsigned modes = everyMode;
};

const std::vector<Row>& table() {
  // clang-format off
  static const std::vector<Row> rows = {
    {{"--compiler", "COMMAND", "read FILE as this compiler does, with these flags"}, Extract, Plain},
    {{"-I", "DIR", "look for headers in DIR"}, Extract},
    {{"-D", "NAME[=VALUE]", "define a macro"}, Extract},
    {{"-U", "NAME", "undefine a macro"}, Extract},
    {{"-std=", "STANDARD", "the version of C, such as c99 or gnu17"}, Extract},
    {{"--form", "fixed|free", "read Fortran in this source form, whatever the suffix"}, Extract},
    {{"--line-length", "N", "the last column of Fortran that is read, or none"}, Extract},
    {{"--preprocess", "", "preprocess Fortran, whatever the suffix"}, Extract},
    {{"--module", "FILE", "read the Fortran modules of FILE"}, Extract},
    {{"--interface", "FILE", "likewise, but rely on none of their procedures' statements"}, Extract},
    {{"--with", "FILE", "read the procedures of another source; may be repeated"},
     Extract, Plain | Cc},
    {{"--with-compiler", "COMMAND", "the compiler and flags of the last --with"},
     Extract, Plain | Cc},
    {{"--with-folder", "DIR", "the directory in which that source is compiled"},
     Extract, Plain | Cc},
    {{"--with-symbols", "NAMES", "the only symbols that the program takes from that source"},
     Extract, Plain | Cc},
    {{"--algorithm", "NAME", "the scheduler: pluto (the default), feautrier, lamport or identity"},
     Schedule},
    {{"--sync", "", "time loops outermost"}, Schedule},
    {{"--async", "", "space loops outermost"}, Schedule},
    {{"--step", "STEP", "interchange, skew, reverse, shift, fuse or distribute loops by name"},
     Schedule},
    {{"--reassociate", "", "allow reordering floating-point reductions"}, deciding},
    {{"--sizes", "N,...", "rectangular tiles of these sizes, outermost loop first"}, Tile, butTune},
    {{"--ratio", "N:...", "tiles of these multiples of b, read from POLYLOOM_TILE at run time"},
     Tile, butTune},
    {{"--l1", "BYTES", "size of a core's level 1 data cache, such as 32K"}, Tile, butTune},
    {{"--l2", "BYTES", "size of a core's level 2 cache, such as 1M"}, Tile, butTune},
    {{"--vector-bits", "N", "width of a vector register"}, Tile, butTune},
    {{"--vector-registers", "N", "number of vector registers"}, Tile, butTune},
    {{"--cores", "N", "number of cores that the tiles should keep busy"}, Tile, butTune},
    {{"--always", "", "use the new code and all threads, however little the work"}, Tile | Commgen},
    {{"--mpi", "", "distribute the loops over MPI ranks; build with mpicc or mpif90"},
     noStage, butTune},
    {{"--explain", "", "say on standard error what is done with each region"}, Scan, butTune},
    {{"--no-line-directives", "", "let messages and debuggers point at the output's own lines"},
     Scan, butTune},
    {{"--dump-after", "PASS", "show the code after this pass of scan"}, Scan, Plain},
    {{"--keep", "DIR", "keep the intermediate files in DIR"}, noStage, butTune},
    {{"--update", "FILE", "make just this intermediate file or result, unless it was edited"},
     noStage, Plain | Cc},
    {{"--translated", "", "the sources are results already: only compile them"}, noStage, Cc},
    {{"--makefile", "", "print the path of the rules for Make"}, noStage, Plain},
    {{"--with", "WORD", "another source, object or library to link; may be repeated"},
     noStage, Tune},
    {{"--seconds", "N", "the time for the search (60)"}, noStage, Tune},
    {{"-o", "FILE", "write to FILE, whole or not at all"}, noStage, Plain | Tune},
    {{"--protect", "FILE", "fail if FILE is an input, as the caller will replace it"}, everyStage},
    {{"--strict", "", "fail if a marked region cannot be handled"}, everyStage},
    {{"--assume-legal", "", "accept what can be neither proved nor refuted"}, everyStage},
    {{"--help", "", "show this help"}},
    {{"--version", "", "show the version"}}};
  // clang-format on
  return rows;
}

const Row* rowNamed(const std::string& name) {
  const auto row = std::ranges::find(table(), name, [](const Row& row) { return row.option.name; });
  return row == table().end() ? nullptr : &*row;
}

std::vector<Option> optionsOf(Mode mode) {
  std::vector<Option> options;
  for (const Row& row : table())
    if ((row.modes & mode) != 0) options.push_back(row.option);
  return options;
}

constexpr const char* usage = R"(Usage: polyloom [OPTION...] FILE [DECISIONS...] [-o OUT]
       polyloom cc [OPTION...] COMPILER [ARGUMENT...]
       polyloom check [OPTION...] FILE [COMPILER-ARGUMENT...] [-- ARGUMENT...]
       polyloom tune [OPTION...] FILE [-o OUT.tile] [-- ARGUMENT...]
Turn the loop nests of C or Fortran into tiled, vectorised OpenMP code that computes the same bits.
DECISIONS are .sched, .trafo, .qual, .trc, .tile or .comm files, which replace their stages.
cc does so on the way to the compiler; check compares the result's output and speed with FILE's.

)";

constexpr const char* usageOfTune =
    R"(Usage: polyloom tune [OPTION...] FILE [DECISIONS...] [-o OUT.tile] [-- ARGUMENT...]
Build and run the program in FILE with several tilings, and save the fastest that gives the same.
It runs with the ARGUMENTs, in a copy of the current directory. CC and CFLAGS, or FC and FFLAGS, say
how to build it. DECISIONS are .sched, .trafo, .qual or .trc files.

)";

} // namespace

std::string helpText(Mode mode) {
  return (mode == Tune ? usageOfTune : usage) + optionList(optionsOf(mode)) +
         "\nExit status: 0 done, 1 input refused, 2 wrong usage" +
         (mode == Tune ? ", 130 interrupted. See polyloom-tune(1).\n" : ". See polyloom(1).\n");
}

Invocation parseOptions(Mode mode, const Words& words) {
  Invocation invocation = parseCommandLine(optionsOf(mode), words);
  for (const auto& [name, value] : invocation.options)
    if (value.empty() && lengthOfOption(name) == 2)
      throw UsageError("option '" + name + "' needs a value");
  return invocation;
}

int lengthOfOption(const std::string& word) {
  const Row* row = rowNamed(word);
  return row != nullptr && !row->option.value.empty() && !word.ends_with('=') ? 2 : 1;
}

Words spelling(const Invocation::Given& option) {
  const auto& [name, value] = option;
  if (value.empty() || name.ends_with('=')) return {name + value};
  // Joined, a value that looks like an option is not taken for one.
  return {name + (name.starts_with("--") ? "=" : "") + value};
}

Words argumentsFor(Stage stage, const Invocation& invocation) {
  Words words;
  for (const Invocation::Given& option : invocation.options)
    if ((rowNamed(option.name)->stages & stage) != 0) append(words, spelling(option));
  if (stage == Extract && invocation.has("--explain")) words.emplace_back("--verbose");
  return words;
}

std::optional<std::string> optionOnlyFor(unsigned stages, const Invocation& invocation) {
  for (const Invocation::Given& option : invocation.options)
    if (const unsigned own = rowNamed(option.name)->stages; own != 0 && (own & ~stages) == 0)
      return option.name;
  return std::nullopt;
}

} // namespace polyloom::driver
