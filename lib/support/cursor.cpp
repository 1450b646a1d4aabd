#include "support/cursor.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <charconv>

namespace polyloom {
namespace {

template <class Test>
std::size_t lengthWhile(std::string_view text, Test test) {
  return std::find_if_not(text.begin(), text.end(), test) - text.begin();
}

} // namespace

Cursor::Cursor(std::string_view text, Location start)
    : text_(text), file_(std::move(start.file)), line_(std::max(start.line, 1)) {
  skipBlanks();
}

Location Cursor::location() const {
  return {file_, line_, static_cast<int>(at_ - lineStart_) + 1};
}

void Cursor::fail(const std::string& message) const {
  throw Error(location(), message);
}

void Cursor::expected(std::string_view what) const {
  std::string found = atEnd() ? "the end of the section" : "the end of the line";
  if (!atLineEnd()) {
    const std::size_t length = 1 + lengthWhile(rest().substr(1), isNameCharacter);
    found = shown(rest().substr(0, length));
  }
  fail("expected " + std::string(what) + ", but found " + found);
}

void Cursor::passLineEnd() {
  lineStart_ = ++at_;
  ++line_;
}

void Cursor::skipBlanks() {
  while (!atEnd()) {
    const char c = next();
    if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
      ++at_;
    } else if (c == '\n' && nesting_ > 0) {
      passLineEnd();
    } else if (c == '#') {
      const std::string_view text = rest().substr(0, rest().find('\n'));
      if (comment_.empty()) comment_ = trimmed(text.substr(1));
      at_ += text.size();
    } else {
      return;
    }
  }
}

std::string_view Cursor::take(std::size_t length) {
  const std::string_view token = rest().substr(0, length);
  at_ += token.size();
  skipBlanks();
  return token;
}

bool Cursor::findLine() {
  while (next() == '\n') {
    passLineEnd();
    skipBlanks();
  }
  comment_ = {};
  return !atEnd();
}

void Cursor::expectLineEnd() const {
  if (!atLineEnd()) expected("the end of the line");
}

int Cursor::indentation() const {
  int width = 0;
  for (const char c : text_.substr(lineStart_, at_ - lineStart_))
    width += c == '\t' ? 8 - width % 8 : 1;
  return width;
}

bool Cursor::sees(std::string_view token) const {
  if (next() != token.front() || !rest().starts_with(token)) return false;
  if (!isNameCharacter(token.back()) || rest().size() == token.size()) return true;
  const char after = text_[at_ + token.size()];
  return !isNameCharacter(after) && after != '\'';
}

bool Cursor::accept(std::string_view token) {
  if (!sees(token)) return false;
  take(token.size());
  return true;
}

void Cursor::expect(std::string_view token) {
  if (!accept(token)) expected(shown(token));
}

std::optional<int> Cursor::acceptOneOf(std::span<const std::string_view> words) {
  for (std::size_t k = 0; k < words.size(); ++k)
    if (accept(words[k])) return static_cast<int>(k);
  return std::nullopt;
}

int Cursor::expectOneOf(std::span<const std::string_view> words) {
  if (const std::optional<int> index = acceptOneOf(words)) return *index;
  expected(alternatives({words.begin(), words.end()}));
}

void Cursor::open(std::string_view bracket) {
  if (++nesting_ > deepestNesting)
    fail("brackets are nested more than " + std::to_string(deepestNesting) + " deep");
  expect(bracket);
}

void Cursor::close(std::string_view bracket) {
  --nesting_;
  expect(bracket);
}

std::string_view Cursor::nextName() const {
  std::size_t length = isDigit(next()) ? 0 : lengthWhile(rest(), isNameCharacter);
  if (length > 0) length += lengthWhile(rest().substr(length), [](char c) { return c == '\''; });
  return rest().substr(0, length);
}

std::string_view Cursor::name(std::string_view what) {
  const std::size_t length = nextName().size();
  if (length == 0) expected(what);
  return take(length);
}

std::string Cursor::identifier(std::string_view what) {
  if (nextName().ends_with('\'')) fail(shown(nextName()) + " is not an identifier");
  return std::string(name(what));
}

std::string_view Cursor::digits(std::string_view what) {
  if (!isDigit(next())) expected(what);
  return take(lengthWhile(rest(), isDigit));
}

std::int64_t Cursor::number(std::string_view what, std::int64_t least, std::int64_t most) {
  std::int64_t value = 0;
  const char* first = text_.data() + at_;
  const auto [last, error] = std::from_chars(first, text_.data() + text_.size(), value);
  const std::size_t length = last - first;
  if (length == 0 || lengthWhile(rest().substr(length), isNameCharacter) > 0) expected(what);
  if (error != std::errc() || value < least || value > most)
    expected(std::string(what) + " from " + std::to_string(least) + " to " + std::to_string(most));
  take(length);
  return value;
}

int Cursor::natural(std::string_view what, int most) {
  return static_cast<int>(number(what, 0, most));
}

char Cursor::escapedCharacter() {
  constexpr std::string_view letters = "\\\"nrt";
  constexpr std::string_view meanings = "\\\"\n\r\t";
  if (const std::size_t k = letters.find(next()); k != std::string_view::npos) {
    ++at_;
    return meanings[k];
  }
  unsigned char value = 0;
  const char* first = text_.data() + at_;
  if (next() != 'x' || rest().size() < 3 ||
      std::from_chars(first + 1, first + 3, value, 16).ptr != first + 3)
    expected(R"(one of the escapes \\ \" \n \r \t \xNN)");
  at_ += 3;
  return static_cast<char>(value);
}

std::string Cursor::string(std::string_view what) {
  if (next() != '"') expected(std::string(what) + " in double quotes");
  ++at_;
  std::string value;
  while (next() != '"') {
    if (atLineEnd()) expected("the closing double quote");
    const char c = text_[at_++];
    value += c == '\\' ? escapedCharacter() : c;
  }
  take(1);
  return value;
}

std::string_view Cursor::until(std::string_view stops) {
  const auto goesOn = [&](char c) { return c != '\n' && stops.find(c) == std::string_view::npos; };
  return trimmed(take(lengthWhile(rest(), goesOn)));
}

} // namespace polyloom
