#pragma once

#include "model/program.hpp"

#include <map>
#include <string_view>

namespace polyloom {

/// The file, as a string literal, of the lines that stand for none of the user's. They keep their
/// numbers in the output. `polyloom cc` takes any OpenMP directive outside it for the user's.
constexpr std::string_view generatedFile = "\"<polyloom>\"";

/// Fortran compilers do not agree on escapes, so there a text loses what would need one.
std::string stringLiteral(const std::string& text, Language language);

/// A line of its own in new text, which says that the next lines stand for the user's from `line`
/// on; or, with 0, for none of them. `Page` turns it into a line directive.
std::string originMark(int line);
std::string withoutMarks(std::string_view text);

/// The user's file, as far as new text has to fit into it, and the output that is made of both.
class Page {
public:
  Page(const Program& program, bool hasLineDirectives);

  /// The line that holds byte `offset`.
  [[nodiscard]] int lineAt(std::size_t offset) const;
  /// The blanks that start that line.
  [[nodiscard]] std::string indentAt(std::size_t offset) const;

  /// The region's text from the start of its first line, with a line feed for each line end.
  [[nodiscard]] std::string excerpt(const Region& region) const;
  [[nodiscard]] int firstLineOf(const Region& region) const;

  /// Changes what `copy` finds from byte `offset` on.
  void overwrite(std::size_t offset, const std::string& text) {
    source_.replace(offset, text.size(), text);
  }
  /// Appends bytes `begin .. end - 1` of the file.
  void copy(std::size_t begin, std::size_t end);
  /// Appends new lines, with the line ends of the file and with directives in place of the marks.
  void write(std::string_view text);
  [[nodiscard]] const std::string& output() const { return output_; }

private:
  /// What the compiler takes a line for. The file is a string literal.
  struct Presumed {
    std::string file;
    int line = 0;
  };

  void noteDirective(std::string_view line);
  [[nodiscard]] Presumed presumed(int line) const;
  void writeLine(std::string_view line);
  void writeDirective(int origin);

  std::string source_;
  /// What starts a directive; empty if there are to be none.
  std::string keyword_;
  std::string lineEnd_ = "\n";
  std::vector<std::size_t> starts_;
  /// The first line, and each that follows a line directive of the user's own.
  std::map<int, Presumed> renumbered_;

  std::string output_;
  int linesWritten_ = 0;
  /// Of the next line of the output. Its file is empty where that is not known.
  Presumed next_;
  /// The `#if`s of new text that are open now, and that were when the last directive was written.
  int conditionals_ = 0;
  int conditionalsAtDirective_ = 0;
};

} // namespace polyloom
