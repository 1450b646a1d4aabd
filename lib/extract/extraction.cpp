#include "extract/extraction.hpp"

#include "support/text.hpp"

namespace polyloom {

LineTable::LineTable(std::string path, const std::string& source)
    : path_(std::move(path)), source_(source) {
  for (int k = 0; k < count(source); ++k)
    if (source[k] == '\n' || (source[k] == '\r' && source[k + 1] != '\n')) starts_.push_back(k + 1);
}

Location LineTable::locate(int offset) const {
  const auto next = std::ranges::upper_bound(starts_, std::max(offset, 0));
  return {path_, static_cast<int>(next - starts_.begin()), offset - *std::prev(next) + 1};
}

std::vector<std::pair<int, int>> betweenMarkers(const std::vector<Marker>& markers,
                                                const LineTable& lines, const std::string& prefix) {
  const std::string opening = "'" + prefix + " scop'";
  const std::string closing = "'" + prefix + " endscop'";
  std::vector<std::pair<int, int>> spans;
  const Marker* open = nullptr;
  for (const Marker& marker : markers) {
    if (marker.opens && open != nullptr)
      throw Error(lines.locate(marker.begin), "expected " + closing + " before another region");
    if (!marker.opens && open == nullptr)
      throw Error(lines.locate(marker.begin), closing + " has no " + opening + " before it");
    if (!marker.opens) spans.emplace_back(open->end, marker.begin);
    open = marker.opens ? &marker : nullptr;
  }
  if (open != nullptr)
    throw Error(lines.locate(open->begin), opening + " has no " + closing + " after it");
  return spans;
}

void numberStatements(Program& program) {
  int number = 0;
  for (Region& region : program.regions)
    for (Statement& statement : region.statements) statement.number = ++number;
}

} // namespace polyloom
