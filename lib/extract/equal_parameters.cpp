#include "extract/equal_parameters.hpp"

#include "extract/temporaries.hpp"

namespace polyloom {
namespace {

Set substitutedIn(const Set& set, int v, const Affine& value) {
  Set result(set.dims());
  for (const Polyhedron& piece : set.pieces()) {
    System system = piece.system();
    for (Affine& row : system.equalities) row.substitute(v, value);
    for (Affine& row : system.inequalities) row.substitute(v, value);
    result.add(Polyhedron(piece.dims(), std::move(system)));
  }
  return result;
}

void replaceParameter(Region& region, int v, const Affine& value) {
  for (LoopExit& exit : region.exits) exit.domain = substitutedIn(exit.domain, v, value);
  for (Statement& statement : region.statements) {
    statement.domain = substitutedIn(statement.domain, v, value).coalesced();
    for (Access& access : statement.accesses)
      access.relation = substitutedIn(access.relation, v, value);
    std::vector<Affine> values(region.parameterCount() + statement.depth());
    for (int k = 0; k < count(values); ++k) values[k] = k == v ? value : Affine::variable(k);
    composeIndices(statement.body, values);
  }
}

} // namespace

void replaceEqualParameters(Region& region) {
  if (count(region.context.pieces()) != 1) return;
  std::vector<Affine> rows = region.context.pieces()[0].system().equalities;
  for (int v = region.parameterCount() - 1; v >= 0; --v) {
    const auto endsInIt = [v](const Affine& row) { return row.size() == v + 1 && row[v].isUnit(); };
    const auto pivot = std::ranges::find_if(rows, endsInIt);
    if (pivot == rows.end()) continue;
    const Affine value = Affine::variable(v) - (*pivot)[v] * *pivot;
    for (Affine& row : rows) row.substitute(v, value);
    replaceParameter(region, v, value);
  }
  std::erase_if(region.statements, [](const Statement& x) { return x.domain.pieces().empty(); });
}

} // namespace polyloom
