#include "support/ranges.hpp"
#include "transform/complete.hpp"

#include <map>

namespace polyloom {

Affine rowAt(const StatementMap& map, int level) {
  return level < count(map.rows) ? map.rows[level] : Affine();
}

int levelsOf(const Mapping& mapping, const std::vector<int>& group) {
  int levels = 0;
  for (const int s : group) levels = std::max(levels, count(mapping.statements[s].rows));
  return levels;
}

std::optional<std::vector<std::vector<int>>> partsAt(const Mapping& mapping,
                                                     const std::vector<int>& group, int level) {
  // Keyed by the constant in lowest terms.
  std::map<std::pair<Int, Int>, std::vector<int>> byValue;
  for (const int s : group) {
    const Affine row = rowAt(mapping.statements[s], level);
    if (!row.isConstant()) return std::nullopt;
    const Int& denominator = mapping.statements[s].denominator;
    const Int common = gcd(row.constant(), denominator);
    byValue[{floorDiv(row.constant(), common), floorDiv(denominator, common)}].push_back(s);
  }
  return valuesIn(std::move(byValue));
}

} // namespace polyloom
