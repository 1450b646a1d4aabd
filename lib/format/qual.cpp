#include "format/sections.hpp"

#include "format/numbers.hpp"

namespace polyloom {

std::string writeQual(const Program& target, const std::vector<Mapping>& mappings) {
  const std::map<int, StatementPlace> places = statementsById(target);
  std::string text = std::to_string(places.size()) + "\n";
  for (const auto& [id, place] : places) {
    const std::vector<Quality>& qualities =
        mappings[place.region].statements[place.index].qualities;
    text += std::to_string(id) + " " + std::to_string(qualities.size());
    if (!qualities.empty()) text += ' ';
    for (const Quality quality : qualities) text += " " + std::to_string(static_cast<int>(quality));
    text += '\n';
  }
  return text;
}

void readQual(const Section& qual, const Program& target, std::vector<Mapping>& mappings) {
  NumberReader in(qual, target);
  for (int left = in.beginList(); left > 0; --left) {
    const auto [r, s] = in.id().second;
    const Region& region = target.regions[r];
    const Statement& statement = region.statements[s];
    StatementMap& map = mappings[r].statements[s];
    in.expect("the length of " + statement.name(), count(map.rows), "its ulength in 'trafo'");
    for (int k = 0; k < count(map.rows); ++k) {
      map.qualities[k] =
          static_cast<Quality>(in.natural("a quality", static_cast<int>(Quality::Reduction)));
      if (map.qualities[k] == Quality::Order &&
          map.rows[k].usesAny(region.parameterCount(), statement.depth()))
        in.fail("expected a constant for quality 0, but target loop " + std::to_string(k + 1) +
                " of " + statement.name() + " depends on a counter");
    }
  }
  in.expectEnd();
}

} // namespace polyloom
