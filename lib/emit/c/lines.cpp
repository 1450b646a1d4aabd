#include "emit/lines.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <utility>

namespace polyloom {
namespace {

/// A line keeps this much room, however deep it is nested.
constexpr int leastRoom = 30;

} // namespace

void CLines::add(const std::string& line) {
  const std::string ending = line.starts_with('#') ? " \\\n" : "\n";
  std::string indent = this->indent();
  std::string rest = line;
  while (true) {
    const int room = std::max(pageWidth - count(indent), leastRoom);
    const int at = count(rest) <= room ? -1 : breakIn(rest, room + 1 - count(ending));
    if (at < 0) break;
    addVerbatim(indent + rest.substr(0, at) + ending);
    rest.erase(0, at + 1);
    indent = this->indent() + "    ";
  }
  addVerbatim(indent + rest + "\n");
}

void CLines::comment(const std::string& text) {
  std::string safe;
  for (const char c : text) {
    const char last = safe.empty() ? ' ' : safe.back();
    if ((last == '*' && c == '/') || (last == '/' && c == '*') || (last == '?' && c == '?'))
      safe += ' ';
    safe += (isPrintable(c) || isBeyondAscii(c)) && c != '\\' ? c : ' ';
  }
  const std::size_t room = std::max(pageWidth - count(indent()), leastRoom) - count("/*  */");
  std::string head = "/* ";
  while (safe.size() > room && safe.rfind(' ', room) != std::string::npos) {
    const std::size_t at = safe.rfind(' ', room);
    addVerbatim(indent() + std::exchange(head, "   ") + safe.substr(0, at) + "\n");
    safe.erase(0, at + 1);
  }
  addVerbatim(indent() + head + safe + " */\n");
}

} // namespace polyloom
