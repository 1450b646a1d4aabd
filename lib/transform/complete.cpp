#include "transform/complete.hpp"

#include "transform/spacetime.hpp"

#include <map>

namespace polyloom {
namespace {

using Group = std::vector<int>;

class Completer {
public:
  Completer(const Region& region, Mapping& mapping) : region_(region), mapping_(mapping) {}

  /// Follows the given rows down to the groups whose instances may tie.
  void descend(const Group& group, int level) {
    if (level >= levelsOf(mapping_, group)) {
      breakTies(group, level, 0);
    } else if (const auto parts = partsAt(mapping_, group, level)) {
      for (const Group& part : *parts) descend(part, level + 1);
    } else {
      descend(group, level + 1);
    }
  }

private:
  [[nodiscard]] bool hasFullRank(int s) const {
    const int depth = region_.statements[s].depth();
    Matrix linearParts;
    for (const Affine& row : mapping_.statements[s].rows)
      linearParts.emplace_back(columnsOf(row, region_.parameterCount(), depth)).resize(depth);
    return depth == 0 || rank(linearParts) == depth;
  }

  /// `group` has at most `levels` rows, and shares the first `depth` source loops.
  void breakTies(const Group& group, int levels, int depth) {
    if (std::ranges::all_of(group, [&](int s) { return hasFullRank(s); })) return;
    std::map<int, Group> byPosition;
    for (const int s : group) byPosition[region_.statements[s].position[depth]].push_back(s);
    if (count(byPosition) > 1) {
      for (const auto& [position, part] : byPosition) {
        addRow(part, levels, Affine(position));
        breakTies(part, levels + 1, depth);
      }
      return;
    }
    const Affine loop =
        Affine::variable(region_.parameterCount() + depth,
                         region_.statements[group.front()].counters[depth].direction);
    if (separates(group, levels, loop)) addRow(group, levels++, loop);
    breakTies(group, levels, depth + 1);
  }

  /// A row for all of `group` as one vector: the statements' rows side by side.
  template <class RowOf>
  [[nodiscard]] Vector joined(const Group& group, RowOf rowOf) const {
    Vector columns;
    for (const int s : group)
      append(columns, columnsOf(rowOf(mapping_.statements[s]), region_.parameterCount(),
                                region_.statements[s].depth()));
    return columns;
  }

  /// False if `row` is equal for any two instances that tie, because for all of `group` it is the
  /// same combination of the outer rows, the parameters and the constant.
  [[nodiscard]] bool separates(const Group& group, int levels, const Affine& row) const {
    const auto shared = [&](const Affine& value) {
      return joined(group, [&](const StatementMap& map) { return map.denominator * value; });
    };
    Matrix known(1, shared(Affine(1)));
    for (int v = 0; v < region_.parameterCount(); ++v) known.push_back(shared(Affine::variable(v)));
    for (int k = 0; k < levels; ++k)
      known.push_back(joined(group, [&](const StatementMap& map) { return rowAt(map, k); }));
    const int before = rank(known);
    known.push_back(shared(row));
    return rank(known) > before;
  }

  void addRow(const Group& group, int level, const Affine& row) {
    for (const int s : group) {
      StatementMap& map = mapping_.statements[s];
      map.rows.resize(level);
      map.qualities.resize(level, Quality::Unknown);
      appendRow(map, row, 1, Quality::Unknown);
    }
  }

  const Region& region_;
  Mapping& mapping_;
};

} // namespace

Mapping completed(const Region& region, Mapping mapping) {
  mapping.statements.resize(region.statements.size());
  Completer(region, mapping).descend(consecutive(0, count(region.statements)), 0);
  return mapping;
}

} // namespace polyloom
