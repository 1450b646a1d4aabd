#pragma once

#include "extract/extraction.hpp"
#include "fortran/options.hpp"

namespace polyloom::fortran {

/// The outermost use of a macro.
struct MacroUse {
  /// As the user wrote it, with its arguments. Empty if those go on in another line.
  std::string call;
  std::string expansion;
  /// Where the expansion starts in the text that holds it.
  int at = 0;
};

/// One line as the compiler sees it, without its line end.
struct Row {
  std::string text;
  /// The bytes of the line of the main file that it is, or that includes it.
  int begin = 0;
  int end = 0;
  /// Whether it is a directive for the preprocessor.
  bool isDirective = false;
  std::vector<MacroUse> macros;

  /// The byte of the main file that stands for `text[column]`.
  [[nodiscard]] int offsetOf(int column) const;
};

std::vector<Row> rowsOf(const std::string& contents);

} // namespace polyloom::fortran
