#include "format/sections.hpp"

#include "support/text.hpp"

namespace polyloom {
namespace {

/// Whether no editor would change the line when it saves the stream.
bool isPlain(std::string_view line) {
  if (!line.ends_with('\n')) return false;
  line.remove_suffix(1);
  return !line.ends_with(' ') && !line.ends_with('\t') &&
         std::ranges::all_of(line, [](char c) { return isPrintable(c) || c == '\t'; });
}

} // namespace

std::string writeSource(std::string_view source) {
  std::string text;
  for (const std::string_view line : linesOf(source)) {
    if (isPlain(line))
      text.append("|").append(line);
    else
      text.append(inQuotes(line)).append("\n");
  }
  return text;
}

std::string readSource(const Section& section) {
  std::string source;
  Location where = section.location;
  for (const std::string_view line : linesOf(section.text)) {
    if (line.starts_with('|')) {
      source.append(line.substr(1, line.find_last_not_of(" \t\n"))) += '\n';
    } else if (Cursor in(line, where); !in.atLineEnd()) {
      source += in.string("a line of source after '|' or");
      in.expectLineEnd();
    }
    ++where.line;
  }
  return source;
}

} // namespace polyloom
