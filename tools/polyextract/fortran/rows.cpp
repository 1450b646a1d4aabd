#include "fortran/rows.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {

int Row::offsetOf(int column) const {
  int shift = 0;
  for (const MacroUse& use : macros) {
    if (column < use.at) break;
    if (column < use.at + count(use.expansion)) {
      column = use.at;
      break;
    }
    shift += count(use.call) - count(use.expansion);
  }
  return std::clamp(begin + column + shift, begin, std::max(begin, end - 1));
}

std::vector<Row> rowsOf(const std::string& contents) {
  std::vector<int> starts = LineTable("", contents).starts();
  starts[0] = count(contents) - count(withoutByteOrderMark(contents));
  if (starts.back() < count(contents)) starts.push_back(count(contents));
  std::vector<Row> rows;
  for (int k = 0; k + 1 < count(starts); ++k) {
    std::string text = contents.substr(starts[k], starts[k + 1] - starts[k]);
    text.erase(text.find_last_not_of("\r\n") + 1);
    const bool isDirective = text.starts_with('#') || (!rows.empty() && rows.back().isDirective &&
                                                       rows.back().text.ends_with('\\'));
    rows.push_back({std::move(text), starts[k], starts[k + 1], isDirective});
  }
  return rows;
}

} // namespace polyloom::fortran
