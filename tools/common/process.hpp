#pragma once

#include "common/files.hpp"

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// Running other programs, without a shell.
namespace polyloom {

using Words = std::vector<std::string>;

struct Command {
  /// The program, which is looked for on PATH, and its arguments.
  Words words;
  /// Its standard input. With `std::nullopt` it reads ours.
  std::optional<std::string> input = "";
  /// What is not captured goes to our own standard output or error.
  bool capturesOutput = true;
  bool capturesErrors = true;
  /// `NAME=VALUE` sets a variable for it, and `NAME` alone removes one.
  Words environment;
  /// Its working directory, if not ours.
  std::string folder;
  /// The seconds after which it is killed, or 0 for no limit.
  double timeLimit = 0;
};

struct ProcessResult {
  /// As a shell gives it: the exit status, or 128 plus the signal.
  int status = 0;
  /// The signal that ended it, or 0.
  int signal = 0;
  /// Wall-clock time.
  double seconds = 0;
  std::string output;
  std::string errors;

  [[nodiscard]] bool succeeded() const { return status == 0; }
};

/// We were told to end while a program ran. The signal has been passed on to that program, and
/// ends us too once the stack is unwound past the last `SignalsHeld`.
class Interrupted : public std::runtime_error {
public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// SIGCHLD, and the signals that ask us to end, unless we were started to ignore them.
sigset_t awaitedSignals();

/// Runs a program to its end. One that cannot be started has status 127 (not found) or 126, and
/// `errors` says why, whether or not errors are captured.
ProcessResult runProcess(const Command& command);

/// In a compiler's response file, a backslash escapes any character, also within quotes.
enum class Quoting : std::uint8_t { Shell, ResponseFile };

/// Splits at white space, as a shell does: '...' and "..." group, and \ escapes. Nothing is
/// expanded. Returns nothing if a quote is left open.
std::optional<Words> splitWords(std::string_view text, Quoting quoting = Quoting::Shell);

/// One line that a shell, or `splitWords`, splits into `words`.
std::string quoteWords(const Words& words);

/// A private folder, which is removed with its contents even if a signal ends the program.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
  SignalsHeld held_;
  std::filesystem::path path_;
};

} // namespace polyloom
