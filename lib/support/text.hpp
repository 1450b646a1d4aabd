#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polyloom {

inline bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

/// As in C, where `$` and the bytes of non-ASCII letters count too.
inline bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

inline bool isPrintable(char c) {
  return c >= ' ' && c <= '~';
}

/// Whether it is a byte of a UTF-8 letter beyond ASCII.
inline bool isBeyondAscii(char c) {
  return static_cast<unsigned char>(c) >= 0x80;
}

/// Whether `name` is one of the words of `list`, which starts and ends with a blank.
bool isListed(std::string_view list, std::string_view name);

std::string lowerCase(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string withoutBlanks(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);

/// Nothing unless all of `text` is a number in `least .. most`.
std::optional<std::int64_t> numberIn(std::string_view text, std::int64_t least, std::int64_t most);
/// Each line keeps its line feed; the last may have none.
std::vector<std::string_view> linesOf(std::string_view text);

/// Any bytes as printable ASCII in double quotes, with the escapes `\\ \" \n \r \t \xNN`.
std::string inQuotes(std::string_view text);
/// Text from the input as a message shows it: in single quotes, printable, and cut if long.
std::string shown(std::string_view text);
/// `text` for a comment: each control character becomes a blank.
std::string onOneLine(std::string_view text);
/// `1 row`, `2 rows`.
std::string counted(std::int64_t number, const std::string& noun);
/// `'a', 'b' or 'c'`.
std::string alternatives(const std::vector<std::string_view>& words);

/// Sixteen hexadecimal digits that change when one of the texts is edited.
std::string checksum(std::initializer_list<std::string_view> texts);

} // namespace polyloom
