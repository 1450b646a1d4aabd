#pragma once

#include "model/program.hpp"

#include <string>
#include <vector>

namespace polyloom {

/// Lines of source code, indented by nesting and broken to fit the page.
class Lines {
public:
  explicit Lines(std::string indent) : indent_(std::move(indent)) {}
  virtual ~Lines() = default;

  virtual void add(const std::string& line) = 0;
  /// Adds `line`, and indents what follows until `leave`.
  void enter(const std::string& line);
  /// Adds `line`, unless it is empty, one level further out.
  void leave(const std::string& line = "");
  /// Any text as a comment.
  virtual void comment(const std::string& text) = 0;
  /// Says that the next lines stand for the user's from `line` on; or, with 0, for none of them.
  void comesFrom(int line);
  /// Adds lines that are laid out already.
  void addVerbatim(const std::string& text) { text_ += text; }

  [[nodiscard]] const std::string& indent() const { return indent_; }
  [[nodiscard]] const std::string& text() const { return text_; }

protected:
  static constexpr int pageWidth = 100;
  static constexpr int continuationIndent = 4;

  /// The blank at which to break a line that has `room` characters: the last one after the loosest
  /// operator in the fewest brackets. So a subscript or an operand that fits a line stays whole.
  /// If there is none within the room, the first after it; or -1.
  static int breakIn(const std::string& line, int room);

private:
  std::string indent_;
  std::string text_;
};

class CLines : public Lines {
public:
  using Lines::Lines;

  void add(const std::string& line) override;
  void comment(const std::string& text) override;
};

/// Lines in fixed or free form. One that starts with a sentinel, such as `!$omp` or `!$`, is
/// continued as its kind must be. A line feed in a line starts a continuation line at the margin.
class FortranLines : public Lines {
public:
  /// In fixed form, `indent` counts from column 7.
  FortranLines(const SourceForm& form, std::string indent)
      : Lines(std::move(indent)), form_(form) {}

  void add(const std::string& line) override;
  void comment(const std::string& text) override;
  /// Adds source text that is in free form, with comments only on lines of their own.
  void addFreeForm(std::string_view text);
  /// Empty lines that are `levels` further in, to be added verbatim later.
  [[nodiscard]] FortranLines nested(int levels) const;
  /// Declares the variables, if there are any.
  void declare(const std::string& type, const std::vector<std::string>& names);

private:
  [[nodiscard]] int width() const;
  /// What stands before the text of a line.
  [[nodiscard]] std::string margin(const std::string& sentinel, bool continues, bool indents) const;

  SourceForm form_;
};

} // namespace polyloom
