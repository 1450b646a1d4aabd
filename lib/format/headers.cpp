#include "format/sections.hpp"
#include "support/text.hpp"

namespace polyloom {

std::string writeHeaders(const std::vector<std::string>& paths) {
  std::string text;
  for (const std::string& path : paths) text += inQuotes(path) + "\n";
  return text;
}

std::vector<std::string> readHeaders(const Section& section) {
  std::vector<std::string> paths;
  for (Cursor in = section.cursor(); in.findLine(); in.expectLineEnd())
    paths.push_back(in.string("a path"));
  return paths;
}

} // namespace polyloom
