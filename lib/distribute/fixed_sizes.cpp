#include "distribute/distribution.hpp"

namespace polyloom {
namespace {

/// For each statement, what each variable of the tree's expressions stands for.
using Meanings = std::vector<std::vector<Quasi>>;

void fixBelow(Node& node, Meanings meanings, const FixedSizes& sizes, std::vector<int>& path,
              std::vector<Stage>& stages) {
  for (auto& [s, condition] : node.members)
    for (Constraint& constraint : condition)
      constraint.value = constraint.value.composed(meanings[s]);
  const bool isAffine =
      std::ranges::all_of(node.values, [](const auto& entry) { return entry.second.isAffine(); });
  const int shared = !sizes.areSmall ? node.size.most
                     : isAffine      ? std::min(sizes.b, node.size.most)
                                     : 1;
  const int size = node.size.ratio > 0 ? node.size.ratio * sizes.b : shared;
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
    fixBelow(node.children[c], meanings, sizes, path, stages);
    path.pop_back();
  }
}

} // namespace

void fixSizes(Node& tree, std::vector<Stage>& stages, const Region& region,
              const FixedSizes& sizes) {
  Meanings meanings;
  for (const Statement& statement : region.statements)
    meanings.push_back(concatenated(variablesFrom(0, statement.domain.dims()), {Affine(sizes.b)}));
  std::vector<int> path;
  fixBelow(tree, std::move(meanings), sizes, path, stages);
}

} // namespace polyloom
