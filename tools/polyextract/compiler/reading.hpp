#pragma once

#include "common/tool.hpp"
#include "compiler/compiler.hpp"
#include "extract/dialect.hpp"

#include <set>

namespace polyloom {

/// A source file, and how the command line says to read it.
struct Reading {
  InputFile file;
  Language language = Language::C;
  /// The values of -I, -D, -U and -std=, as a compiler takes them.
  Words flags;
  std::optional<Compiler> compiler;
  Dialect dialect;
};

/// A source that --with names, with what the options after that say of it.
struct OtherFile {
  InputFile file;
  /// Where its compiler runs, and where its path starts.
  std::filesystem::path folder;
  /// Its --with-compiler, or else the --compiler of the main file.
  std::optional<std::string> command;
  /// The linker's names for the only procedures that it supplies. Nothing if it supplies all.
  std::optional<std::set<std::string>> symbols;

  /// A path that starts in `folder`, as one that starts in the current directory.
  [[nodiscard]] std::string pathOf(const std::string& path) const { return folder / path; }
};

/// Changes the current directory for as long as it lives, unless `folder` is empty.
class InFolder {
public:
  explicit InFolder(const std::filesystem::path& folder);
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;
  ~InFolder();

private:
  std::filesystem::path before_;
};

/// The sources that the command line names.
class Readings {
public:
  /// Throws an Error if a file cannot be read, or is empty, or if the compiler does not answer.
  Readings(const Invocation& invocation, const InputFile& file);

  /// Asks the compiler of `other`, whose folder must be the current directory.
  [[nodiscard]] Reading of(const OtherFile& other) const;

  const Invocation& invocation;
  Reading main;
  /// Those in the language of the main file, where C++ counts as C.
  std::vector<OtherFile> others;

private:
  [[nodiscard]] Reading read(const InputFile& file, const std::optional<std::string>& text) const;
  [[nodiscard]] Language languageOf(const InputFile& file,
                                    const std::optional<std::string>& command) const;

  /// By the folder, the language and the command.
  mutable std::map<Words, Compiler> answers_;
};

/// Whether what the analysis assumes of the `main` file's procedures holds for those of `other`.
bool obeysSameRules(const Reading& main, const Reading& other);
/// Whether statements of `other` give the same bits if they are compiled as a part of `main`.
bool isCompiledAlike(const Reading& main, const Reading& other);
/// Whether the file may be part of a shared library, whose exported procedures the dynamic linker
/// may replace for all other files.
bool mayBeInterposed(const Reading& reading);

} // namespace polyloom
