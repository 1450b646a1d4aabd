#include "support/text.hpp"

#include <charconv>

namespace polyloom {
namespace {

std::string hexadecimal(std::uint64_t value, int digits) {
  std::string text(digits, '0');
  for (int k = digits - 1; k >= 0; --k, value /= 16) text[k] = "0123456789abcdef"[value % 16];
  return text;
}

std::string printable(char c) {
  switch (c) {
  case '\n': return "\\n";
  case '\r': return "\\r";
  case '\t': return "\\t";
  default: break;
  }
  return isPrintable(c) ? std::string(1, c) : "\\x" + hexadecimal(static_cast<unsigned char>(c), 2);
}

} // namespace

bool isListed(std::string_view list, std::string_view name) {
  return list.find(" " + std::string(name) + " ") != std::string_view::npos;
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string withoutBlanks(std::string_view text) {
  std::string result(text);
  std::erase_if(result, [](char c) { return c == ' ' || c == '\t'; });
  return result;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::optional<std::int64_t> numberIn(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t value = 0;
  const char* first = text.data();
  const char* end = first + text.size();
  const auto [last, error] = std::from_chars(first, end, value);
  if (last != end || error != std::errc() || value < least || value > most) return std::nullopt;
  return value;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    lines.push_back(text.substr(0, end == std::string_view::npos ? end : end + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string inQuotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += printable(c);
  }
  return result + '"';
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string result = "'";
  for (const char c : text.substr(0, longest)) result += printable(c);
  return result + (text.size() > longest ? "...'" : "'");
}

std::string onOneLine(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (static_cast<unsigned char>(c) < ' ') c = ' ';
  return result;
}

std::string counted(std::int64_t number, const std::string& noun) {
  return std::to_string(number) + " " + noun + (number == 1 ? "" : "s");
}

std::string alternatives(const std::vector<std::string_view>& words) {
  std::string text;
  for (std::size_t k = 0; k < words.size(); ++k) {
    if (k > 0) text += k + 1 == words.size() ? " or " : ", ";
    text += shown(words[k]);
  }
  return text;
}

// FNV-1a. It guards against accidents, not against forgery.
std::string checksum(std::initializer_list<std::string_view> texts) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  const auto mix = [&](std::uint64_t value) { hash = (hash ^ value) * 0x100000001b3U; };
  for (const std::string_view text : texts) {
    for (const char c : text) mix(static_cast<unsigned char>(c));
    mix(text.size());
  }
  return hexadecimal(hash, 16);
}

} // namespace polyloom
