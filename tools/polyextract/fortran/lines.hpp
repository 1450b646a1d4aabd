#pragma once

#include "fortran/preprocess.hpp"

namespace polyloom::fortran {

/// One statement or directive, free of its source form.
struct Line {
  enum class Kind : std::uint8_t {
    Statement,
    /// OpenMP or OpenACC. The text starts with `omp` or `acc`.
    Directive,
    /// A statement after `!$`, or a `D` in column 1, which only some builds see.
    Conditional,
    Preprocessor,
    /// An INCLUDE line; the text names the file that was not found.
    MissingFile,
  };

  Kind kind = Kind::Statement;
  /// In lower case, without blanks and comments. A character constant is `''`.
  std::string text;
  /// The same in the user's case.
  std::string spelt;
  /// For each character, its byte in the main file, and whether a blank that counts precedes it.
  std::vector<int> offsets;
  std::vector<bool> followsBlank;
  int label = 0;
  std::vector<MacroUse> macros;
  /// The bytes of the whole lines that it stands in, and whether other statements share these.
  int begin = 0;
  int end = 0;
  bool sharesFirstLine = false;
  bool sharesLastLine = false;
  /// What is wrong with its layout, if anything.
  std::string fault;

  [[nodiscard]] int offsetOf(int at) const {
    return offsets.empty() ? begin : offsets[std::min(at, count(offsets) - 1)];
  }
  [[nodiscard]] bool isThreadPrivate() const {
    return kind == Kind::Directive && text.starts_with("ompthread");
  }
  /// True if it has the name `name`, and perhaps also where a keyword ends in those letters.
  [[nodiscard]] bool mayMention(const std::string& name) const;
};

struct File {
  /// Its bytes, without those of the files that it includes.
  std::string contents;
  std::vector<Line> lines;
  std::vector<Marker> markers;
  Macros macros;
  std::vector<std::string> skippedMacros;
  std::vector<std::string> included;
  /// The THREADPRIVATE directives that another build may see, if no compiler was asked.
  std::vector<Line> threadPrivates;
};

/// Preprocesses if need be, follows INCLUDE lines, and joins and splits lines into statements.
File readLines(const std::string& path, const std::string& contents, const Options& options);

} // namespace polyloom::fortran
