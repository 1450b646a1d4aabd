#pragma once

#include <string>
#include <vector>

namespace polyloom {

/// Lines of C, indented by nesting and broken to fit the page.
class Lines {
public:
  explicit Lines(std::string indent) : indent_(std::move(indent)) {}

  void add(const std::string& line);
  /// Adds `line`, and indents what follows until `leave`.
  void enter(const std::string& line);
  /// Adds `line`, unless it is empty, one level further out.
  void leave(const std::string& line = "");
  /// Any text as a comment.
  void comment(const std::string& text);
  /// Adds lines that are laid out already.
  void addVerbatim(const std::string& text) { text_ += text; }

  [[nodiscard]] const std::string& indent() const { return indent_; }
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::string indent_;
  std::string text_;
};

} // namespace polyloom
