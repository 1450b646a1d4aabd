#pragma once

#include "common/process.hpp"

namespace polyloom::driver {

/// What a part of a compiler's command line is for, as bits.
enum Role : std::uint16_t {
  /// Bears on how any source is compiled. The driver does not know what such a flag means.
  Flag = 1,
  /// A source, object or archive.
  Input = 2,
  /// -o
  Output = 4,
  /// -c and -S
  Phase = 8,
  /// -x
  Language = 16,
  /// -J, where Fortran modules are written.
  ModuleFolder = 32,
  /// -MD and other requests for a report on the user's text, or for its form, as -P.
  Report = 64,
  /// -save-temps, and the names of such files.
  Temporaries = 128,
  /// Bears only on linking.
  Linking = 256,
  /// -E and others with which no code is made.
  Query = 512
};

struct Argument {
  Role role = Flag;
  /// As they were typed: `-I dir` has two.
  Words words;
  /// The value of an option that has one, or the name of an input.
  std::string value;
  /// Of an input: the words of the -x that is in force, if any.
  Words language;
};

/// A command line in the style of GCC, with its response files expanded.
class CompilerCommand {
public:
  explicit CompilerCommand(const Words& words);

  /// The compiler with its wrappers, such as `env CCACHE_DIR=d ccache gcc`.
  [[nodiscard]] const Words& program() const { return program_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }

  /// The words that have one of these roles, in order.
  [[nodiscard]] Words words(unsigned roles) const;
  /// The value of the last argument with this role.
  [[nodiscard]] std::optional<std::string> value(Role role) const;

  /// Runs the compiler with other arguments, capturing its output. A cache or a Makefile learns
  /// nothing of such a run, unless it `isCacheable`.
  [[nodiscard]] ProcessResult run(const Words& arguments, bool isCacheable = false) const;

private:
  Words program_;
  std::vector<Argument> arguments_;
};

/// `words` with each `@FILE` replaced by the words in that file.
Words withResponseFiles(const Words& words);

/// `flags` without those that turn OpenMP, or a part of it, on or off.
Words withoutOpenMp(Words flags);

/// All the lists, one after another.
Words joined(std::initializer_list<Words> lists);

} // namespace polyloom::driver
