#pragma once

#include "compiler_command.hpp"
#include "paths.hpp"

/// What a command would do, in the compiler's own words: GCC, Clang and Flang list the programs
/// that they would run if given `-###`. That shows the language of each source, and the flags that
/// a wrapper such as `mpicc` adds.
namespace polyloom::driver {

/// The compilation of one source.
struct Job {
  enum class Kind : std::uint8_t { C, Fortran, Other };

  Argument source;
  Kind kind = Kind::Other;
  /// GCC, rather than Clang or Flang.
  bool isGnu = false;
  /// Of the kind C: whether it is C++.
  bool isCxx = false;
  /// The command of the compiler proper.
  Words words;

  [[nodiscard]] const std::string& path() const { return source.value; }
  [[nodiscard]] bool has(std::string_view prefix) const;
  /// The values of an option, whether joined to it or not.
  [[nodiscard]] Words values(const std::string& option) const;
  [[nodiscard]] bool hasOpenMp() const;
};

struct Jobs {
  /// False if the compiler refuses the command, or does not know `-###`.
  bool areKnown = false;
  std::vector<Job> compilations;
  /// The linker's command; empty if nothing is linked.
  Words link;
};

Jobs jobsOf(const CompilerCommand& command);

/// What the preprocessor makes of the file `path` with the job's flags; empty if it fails.
std::string preprocessedText(const CompilerCommand& command, const Job& job,
                             const std::string& path);

/// The commands that the compiler would run for these arguments.
std::vector<Words> commandsFor(const CompilerCommand& command, const Words& arguments);

} // namespace polyloom::driver
