#include "schedule/reshaping.hpp"

namespace polyloom {
namespace {

/// The counter that the innermost loop of `map` steps, as a variable; -1 if it has no loop.
int innermostVariable(const StatementMap& map, int parameters) {
  for (int level = count(map.rows) - 1; level >= 0; --level)
    if (map.rows[level].size() > parameters) return map.rows[level].size() - 1;
  return -1;
}

/// Whether `bound` cuts off some of `domain`, but only a few values of `v` at one end.
bool isNearEnd(const Affine& bound, int v, int parameters, const Polyhedron& domain) {
  return bound.size() == v + 1 && bound[v].isUnit() && !bound.usesAny(parameters, v - parameters) &&
         !domain.implies(bound) && domain.implies(bound + greatestSmallBound);
}

/// The bounds on `v` within which the accesses of `statement` have no special cases in it.
Conjunction interiorOf(const Region& region, const Statement& statement, int v) {
  if (count(statement.domain.pieces()) != 1) return {};
  System bounds;
  for (const Access& access : statement.accesses)
    for (const Polyhedron& piece : access.relation.pieces())
      for (const Affine& bound : piece.system().inequalities)
        if (isNearEnd(bound, v, region.parameterCount(), statement.domain.pieces()[0]))
          bounds.inequalities.push_back(bound);
  if (!bounds.normalize() || !bounds.equalities.empty() || count(bounds.inequalities) > 2)
    return {};
  Conjunction interior;
  for (const Affine& bound : bounds.inequalities) interior.push_back({bound});
  return interior;
}

} // namespace

Mapping withBordersPeeled(const Region& region, Mapping mapping) {
  Mapping result{.reassociate = mapping.reassociate};
  for (int p = 0; p < count(mapping.statements); ++p) {
    const Portion whole = mapping.portions.empty() ? Portion{p} : mapping.portions[p];
    const Statement& statement = region.statements[whole.statement];
    const int v = innermostVariable(mapping.statements[p], region.parameterCount());
    const Conjunction interior = v < 0 ? Conjunction() : interiorOf(region, statement, v);
    std::vector<Conjunction> parts = negated(interior);
    parts.insert(parts.begin(), interior);
    for (const Conjunction& part : parts) {
      Portion portion = whole;
      append(portion.cases[0], part);
      if (!part.empty() && statement.domain.where(portion.cases[0]).pieces().empty()) continue;
      result.portions.push_back(std::move(portion));
      result.statements.push_back(mapping.statements[p]);
    }
  }
  return result.statements.size() > mapping.statements.size() ? std::move(result)
                                                              : std::move(mapping);
}

} // namespace polyloom
