#include "fixed_sizes.hpp"

namespace polyloom::view {
namespace {

/// For each statement, what each variable of the tree's expressions stands for.
using Meanings = std::vector<std::vector<Quasi>>;

void fixBelow(Node& node, Meanings meanings, int b, std::vector<int>& path,
              std::vector<Stage>& stages) {
  for (auto& [s, condition] : node.members)
    for (Constraint& constraint : condition)
      constraint.value = constraint.value.composed(meanings[s]);
  const bool isAffine =
      std::ranges::all_of(node.values, [](const auto& entry) { return entry.second.isAffine(); });
  const int size = node.size.ratio > 0 ? node.size.ratio * b
                   : isAffine          ? std::min(b, node.size.most)
                                       : 1;
  for (auto& [s, value] : node.values) {
    value = value.composed(meanings[s]);
    if (!node.size.isSet()) continue;
    value = floorDiv(value, size);
    meanings[s].push_back(size * value);
  }
  node.size = {};
  for (Stage& stage : stages)
    if (stage.path == path)
      for (auto& [s, place] : stage.places) place = place.composed(meanings[s]);
  for (int c = 0; c < count(node.children); ++c) {
    path.push_back(c);
    fixBelow(node.children[c], meanings, b, path, stages);
    path.pop_back();
  }
}

} // namespace

void fixSizes(Miniature& order, const Region& region, int b) {
  Meanings meanings;
  for (const Statement& statement : region.statements) {
    std::vector<Quasi>& own = meanings.emplace_back();
    for (int v = 0; v < region.parameterCount() + statement.depth(); ++v)
      own.emplace_back(Affine::variable(v));
    own.emplace_back(Affine(b));
  }
  std::vector<int> path;
  fixBelow(order.tree, std::move(meanings), b, path, order.stages);
}

} // namespace polyloom::view
