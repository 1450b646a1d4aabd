#pragma once

#include "support/error.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace polyloom {

/// Reads tokens from a text that it does not own, and throws an Error with the place when it does
/// not find what is expected. Blanks and `#` comments are skipped. The end of a line is a token,
/// except between `open` and `close`. An argument `what` completes the message "expected ...".
class Cursor {
public:
  /// Brackets may be nested this deep.
  static constexpr int deepestNesting = 1200;

  /// `start` gives the file, and the number of the text's first line.
  Cursor(std::string_view text, Location start);

  /// Where the next token starts.
  [[nodiscard]] Location location() const;
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void expected(std::string_view what) const;

  /// Moves past blank lines. False at the end of the text.
  bool findLine();
  [[nodiscard]] bool atLineEnd() const { return atEnd() || next() == '\n'; }
  void expectLineEnd() const;
  /// The width of what stands before the next token on its line, with tab stops every 8 columns.
  [[nodiscard]] int indentation() const;
  /// The first comment that was skipped since `findLine`, without its `#`.
  [[nodiscard]] std::string_view comment() const { return comment_; }

  /// All that is not read yet.
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  /// The next character, or 0 at the end.
  [[nodiscard]] char next() const { return atEnd() ? '\0' : text_[at_]; }
  /// Whether `token` comes next, and not just as the start of a longer name.
  [[nodiscard]] bool sees(std::string_view token) const;
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// The index of the one of `words` that comes next.
  std::optional<int> acceptOneOf(std::span<const std::string_view> words);
  int expectOneOf(std::span<const std::string_view> words);
  void open(std::string_view bracket);
  void close(std::string_view bracket);

  /// The name that comes next, with any primes after it; empty if there is none.
  [[nodiscard]] std::string_view nextName() const;
  std::string_view name(std::string_view what);
  /// A name without primes.
  std::string identifier(std::string_view what);
  std::string_view digits(std::string_view what);
  /// A decimal number in `least .. most`.
  std::int64_t number(std::string_view what, std::int64_t least, std::int64_t most);
  /// A number from 0 to `most`.
  int natural(std::string_view what, int most = INT32_MAX);
  /// A string as `inQuotes` writes it.
  std::string string(std::string_view what);
  /// Everything up to one of the characters `stops` or the end of the line, trimmed.
  std::string_view until(std::string_view stops);

private:
  [[nodiscard]] bool atEnd() const { return at_ == text_.size(); }
  std::string_view take(std::size_t length);
  void skipBlanks();
  void passLineEnd();
  char escapedCharacter();

  std::string_view text_;
  std::string file_;
  int line_;
  std::size_t lineStart_ = 0;
  std::size_t at_ = 0;
  int nesting_ = 0;
  std::string_view comment_;
};

} // namespace polyloom
