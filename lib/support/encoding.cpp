#include "support/encoding.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace polyloom {

std::vector<std::string_view> textLines(const std::string& file, std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 2).find('\0') != std::string_view::npos)
    throw Error({file, 1}, "expected text in UTF-8, but found UTF-16 or binary data");
  text = withoutByteOrderMark(text);
  if (trimmed(text).find('\r') != std::string_view::npos &&
      trimmed(text).find('\n') == std::string_view::npos)
    throw Error({file, 1}, "expected lines that end in LF or CRLF, but found CR alone");
  std::vector<std::string_view> lines = linesOf(text);
  for (std::string_view& line : lines) line = line.substr(0, line.find_last_not_of("\r\n") + 1);
  return lines;
}

std::string plainText(const std::string& file, std::string_view text) {
  std::string result;
  for (const std::string_view line : textLines(file, text)) (result += line) += '\n';
  return result;
}

} // namespace polyloom
