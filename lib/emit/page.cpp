#include "emit/page.hpp"

namespace polyloom {
namespace {

std::string stringLiteral(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && c != '"' && c != '\\' && c != '?') {
      literal += c;
      continue;
    }
    literal += '\\';
    for (const int place : {64, 8, 1}) literal += static_cast<char>('0' + byte / place % 8);
  }
  return literal + "\"";
}

} // namespace

Page::Page(const Program& program) : source_(program.source), file_(stringLiteral(program.path)) {}

std::string Page::lineDirective(std::size_t offset) {
  for (; position_ < offset; ++position_) {
    const char c = source_[position_];
    if (c == '\n' || (c == '\r' && source_[position_ + 1] != '\n')) ++line_;
  }
  return "#line " + std::to_string(line_) + " " + file_ + "\n";
}

std::string Page::indentAt(std::size_t offset) const {
  const std::size_t start = offset == 0 ? 0 : source_.find_last_of("\r\n", offset - 1) + 1;
  return source_.substr(start, std::min(source_.find_first_not_of(" \t", start), offset) - start);
}

std::string Page::fitted(const std::string& text) const {
  const std::size_t end = source_.find('\n');
  if (end == std::string::npos || end == 0 || source_[end - 1] != '\r') return text;
  std::string result;
  for (const char c : text) {
    if (c == '\n' && !result.ends_with('\r')) result += '\r';
    result += c;
  }
  return result;
}

} // namespace polyloom
