#include "format/sections.hpp"

#include "format/names.hpp"

namespace polyloom {
namespace {

/// `t1`, `p2`, `c3`: time, processor or constant, and the place among the target loops.
std::string loopName(Quality quality, int level) {
  const char* letter = quality == Quality::Order ? "c" : quality == Quality::Time ? "t" : "p";
  return letter + std::to_string(level + 1);
}

bool isMultipleOn(const Set& domain, const Affine& value, const Int& divisor) {
  return divisor == 1 || std::ranges::all_of(domain.pieces(), [&](const Polyhedron& piece) {
           return piece.implies(Constraint{floorMod(value, divisor), true});
         });
}

// The image is { y : ∃x in the domain with d·y = T x }. Eliminating x leaves the constraints
// A T⁻¹ y <= b, and strides where T is not unimodular.
std::string polytopeText(const Region& region, const Statement& statement,
                         const StatementMap& map) {
  const int parameters = region.parameterCount();
  const int dims = statement.domain.dims();
  Tuple loops{statement.name()};
  Conjunction graph;
  std::vector<std::string> scaled;
  for (int k = 0; k < count(map.rows); ++k) {
    loops.variables.push_back(loopName(map.qualities[k], k));
    const bool isWhole = isMultipleOn(statement.domain, map.rows[k], map.denominator);
    if (!isWhole) scaled.push_back(loops.variables.back());
    graph.push_back(
        {Affine::variable(dims + k, isWhole ? map.denominator : 1) - map.rows[k], true});
  }
  std::vector<int> places = consecutive(0, parameters + count(map.rows));
  places.insert(places.begin() + parameters, statement.depth(), -1);
  const Set image = statement.domain.extended(count(places))
                        .where(graph)
                        .moved(parameters + count(map.rows), places)
                        .coalesced();

  std::string text = writeSet(image, spaceOf(region, {loops}));
  if (!scaled.empty())
    text += "  # " + join(scaled, ", ") + " in units of 1/" + map.denominator.str();
  if (statement.guard) text += "  # if " + describe(region, statement, statement.guard->condition);
  return text + "\n";
}

} // namespace

std::string writeTargetPolytopes(const Program& target, const std::vector<Mapping>& mappings) {
  std::string text;
  for (int r = 0; r < count(target.regions); ++r)
    for (int s = 0; s < count(target.regions[r].statements); ++s)
      text += polytopeText(target.regions[r], target.regions[r].statements[s],
                           mappings[r].statements[s]);
  return text;
}

} // namespace polyloom
