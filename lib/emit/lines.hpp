#pragma once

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

} // namespace polyloom
