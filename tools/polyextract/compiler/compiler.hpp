#pragma once

#include "common/process.hpp"
#include "model/program.hpp"

#include <map>

namespace polyloom {

/// The user's compiler command, taken apart.
struct CompilerCommand {
  /// Without the options below, and without those that name outputs or stop at some stage.
  Words words;
  /// The value of `-x`, or empty.
  std::string language;
  /// Whether `-cpp` came last, or else `-nocpp` or `-fpreprocessed`.
  std::optional<bool> preprocesses;
};

/// Throws a UsageError unless `text` is a command as a shell would split it.
CompilerCommand readCompilerCommand(const std::string& text);

/// What a compiler told of itself.
struct Compiler : CompilerCommand {
  /// By name, what follows the name in a `#define`: ` 12` or `(c) c ## L`.
  using Macros = std::map<std::string, std::string>;

  /// Whether it is GCC. The others are taken to be built on LLVM.
  bool isGnu = false;
  /// Whether it reads the file as C++.
  bool compilesCxx = false;
  std::string triple;
  /// The options that reached it, after wrappers and response files. With LLVM they are those of
  /// the front end, where `-fno-strict-aliasing` is `-relaxed-aliasing`.
  Words flags;
  /// Its own macros, and those of `-D`.
  Macros predefined;
  Macros defined;
  /// The files of `-include` and `-imacros`, and any that it reads by itself.
  std::vector<std::string> forcedHeaders;
  /// Where `#include "..."` looks first, and where both kinds look then.
  std::vector<std::string> quoteFolders;
  std::vector<std::string> folders;

  [[nodiscard]] bool has(const std::string& flag) const { return contains(flags, flag); }
  /// Whether `-fNAME` or `-fno-NAME` came last, if either is there.
  [[nodiscard]] std::optional<bool> setting(const std::string& name) const;
  /// The values of an option, whether they are joined to it or are the next word.
  [[nodiscard]] std::vector<std::string> values(const std::string& option) const;
  /// The value of a predefined macro that is a number; 0 if it is not defined.
  [[nodiscard]] std::int64_t number(const std::string& macro) const;
};

/// Runs the compiler once, on an empty file. Throws an Error if that fails.
Compiler askCompiler(const CompilerCommand& command, Language language);

} // namespace polyloom
