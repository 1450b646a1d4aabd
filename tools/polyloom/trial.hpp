#pragma once

#include "jobs.hpp"

#include <map>

/// What `check` and `tune` share: building the user's program, running it, and comparing runs.
namespace polyloom::driver {

/// CC and CFLAGS, or FC and FFLAGS if one of the files is Fortran; and -ffp-contract=off.
Words compilerFor(const Words& files);

/// Whether a source in this command has OpenMP directives.
bool isParallelAlready(const Words& words);

/// What one run of a program did.
struct Run : ProcessResult {
  /// A checksum of each file that it wrote, and `removed` for each that is gone.
  std::map<std::string, std::string> files;
};

/// Runs programs in copies of the current folder, all under the same name in the same place.
class Workbench {
public:
  /// Every run gets these arguments and this standard input.
  Workbench(Words arguments, std::string input);

  /// For the caller's own files. It goes with the workbench.
  [[nodiscard]] const fs::path& scratch() const { return scratch_.path(); }

  /// `environment` and `timeLimit` are as in `Command`.
  Run run(const fs::path& program, const Words& environment = {}, double timeLimit = 0);

private:
  void copyFolder(const fs::path& from, const fs::path& to, std::vector<fs::path> above);

  TemporaryFolder scratch_;
  Words arguments_;
  std::string input_;
  /// Of the current folder.
  std::uintmax_t bytesCopied_ = 0;
};

/// Hides the words, such as times, in which two runs of the original differ.
class Mask {
public:
  Mask(Run first, Run second) : first_(std::move(first)), second_(std::move(second)) {}

  /// With `[varies]` for each such word.
  [[nodiscard]] Run operator()(Run run) const;
  /// The lines of the original that have one.
  [[nodiscard]] Words varyingLines() const;
  /// Whether the original prints a digit that is not hidden.
  [[nodiscard]] bool leavesNumber() const;

private:
  Run first_;
  Run second_;
};

} // namespace polyloom::driver
