#pragma once

#include "format/stream.hpp"
#include "support/text.hpp"

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// What all the tools share: the command line, input and output, and the exit status.
namespace polyloom {

struct Option {
  /// As it is typed: `--sizes`, `-I`, or `-std=` for one with a single dash and a joined value.
  std::string name;
  /// What the help calls its value; empty if it takes none.
  std::string value;
  std::string help;
};

struct Tool {
  std::string name;
  /// As in the usage line: `[FILE...]`.
  std::string operands;
  std::string summary;
  /// Its own. Every tool also has -o, --protect, --strict, --assume-legal, --help and --version.
  std::vector<Option> options;
  /// Whether it writes a stream, and so has --emit.
  bool writesStream = true;
};

/// A wrong command line: exit status 2.
class UsageError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The answer no to a question: `what()` is the output, and the exit status is 1.
class NegativeAnswer : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// One run of a tool.
struct Invocation {
  struct Given {
    /// As in `Option::name`.
    std::string name;
    std::string value;
  };

  /// In the order of the command line.
  std::vector<Given> options;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(const std::string& name) const { return value(name).has_value(); }
  /// The last one given.
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const;

  /// Throws a UsageError if -o or --protect names this file.
  void protect(const std::string& path) const;
  /// The operands, or standard input if there are none; `-` stands for it too. Protects them.
  [[nodiscard]] std::vector<InputFile> readInputs() const;
  /// The whole stream, or the one section that --emit names.
  [[nodiscard]] std::string emitted(const Stream& stream) const;
};

/// Writes a whole diagnostic, as one line, to standard error.
void report(const std::string& message);

/// The options, one on each line, as --help lists them.
std::string optionList(const std::vector<Option>& options);

/// Returns the exit status of `job`, or turns its exception into a message and a status. `command`
/// is what the user can give --help.
int statusOf(const std::string& command, const std::function<int()>& job);

/// The whole of `main`. Parses the command line, runs `job`, and writes the text that it returns
/// to standard output or the file of -o. Turns exceptions into a message and the exit status.
int runTool(const Tool& tool, int argc, char** argv,
            const std::function<std::string(const Invocation&)>& job);

/// Throws a UsageError for words that do not fit `options`.
Invocation parseCommandLine(const std::vector<Option>& options,
                            const std::vector<std::string>& words);

} // namespace polyloom
