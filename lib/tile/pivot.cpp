#include "tile/shapes.hpp"

#include "tile/usage.hpp"

namespace polyloom {

std::optional<Nodes> splitAtPivot(const Site& site) {
  const Values row = site.nextRow().value_or(Values());
  if (row.size() != 1 || site.isJammed()) return std::nullopt;
  const int s = row.begin()->first;
  const Statement& statement = site.statement(s);
  const int counter = site.counterOf(s, row);
  const Expr* written = updatedElement(statement);
  if (written == nullptr || counter < 0) return std::nullopt;
  for (const Expr* read : elementsOf(statement)) {
    if (statement.accesses[read->access].array != statement.accesses[written->access].array)
      continue;
    for (int d = 0; d < count(read->operands); ++d) {
      const Affine& own = written->operands[d].index;
      const Affine& pivot = read->operands[d].index;
      if (!own[counter].isUnit() || !site.nest().isFixed(s, pivot) ||
          !site.variesOnlyWith(s, own, counter))
        continue;
      const Affine past =
          Int(own[counter].sign() * row.at(s).affine[counter].sign()) * (own - pivot);
      const std::vector<Members> members = {{{s, {{-past - 1}}}}, {{s, {{past, true}}}}, {{s, {}}}};
      const Partition partition = site.nest().partition(members);
      if (!partition.backward.empty() || !partition.parts[0].isParallel(row) ||
          !partition.parts[2].isParallel(row))
        continue;
      Nodes parts;
      for (int p = 0; p < count(members); ++p) {
        Site own = site.at(partition.parts[p]);
        if (own.nest().pieces().empty()) continue;
        if (p == 1) own.loop(row);
        parts.push_back(partWith(members[p], planned(own)));
      }
      return site.above(std::move(parts));
    }
  }
  return std::nullopt;
}

} // namespace polyloom
