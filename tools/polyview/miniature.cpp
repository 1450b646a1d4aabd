#include "steps.hpp"

#include "deps/proof.hpp"
#include "deps/tile_parameters.hpp"
#include "distribute/distribution.hpp"

#include <set>

namespace polyloom::view {
namespace {

class Shrinker {
public:
  Shrinker(const Node& tree, int parameters, int window) : window_(window) {
    findSlanted(tree, parameters);
  }

  /// Such as `256, 64 as 4`; empty if nothing changed.
  [[nodiscard]] std::string changes() const {
    std::vector<std::string> all;
    all.reserve(changes_.size());
    for (const auto& [side, sizes] : changes_)
      all.push_back(join(sizes, ", ") + " as " + side.str());
    return join(all, "; ");
  }

  /// What only concerns storage and instructions loses its effect.
  void shrink(Node& node) {
    for (auto& entry : node.values) entry.second = shrunk(entry.second);
    for (auto& entry : node.members)
      for (Constraint& constraint : entry.second) constraint.value = shrunk(constraint.value);
    node.jam = 1;
    node.isPadded = false;
    if (node.kind == Node::Kind::Pack || node.kind == Node::Kind::Hold)
      node.kind = Node::Kind::Full;
    for (Node& child : node.children) shrink(child);
  }

  void shrink(Stage& stage) {
    for (auto& entry : stage.places) entry.second = shrunk(entry.second);
    if (stage.cycle < window_ / 2) return;
    addOnce(changes_[2], "blocks of " + std::to_string(stage.cycle) + " places");
    stage.cycle = 2;
  }

private:
  void findSlanted(const Node& node, int parameters) {
    for (const auto& entry : node.values) {
      for (const Quasi::Floor& floor : entry.second.floors) {
        int counters = 0;
        for (int v = parameters; v < floor.numerator.size(); ++v)
          counters += floor.numerator.uses(v) ? 1 : 0;
        if (counters > 1) addOnce(slanted_, floor.divisor);
      }
    }
    for (const Node& child : node.children) findSlanted(child, parameters);
  }

  /// A slanted tile needs a longer side to hold as many points.
  [[nodiscard]] Int sideFor(const Int& size) const {
    const Int side = std::clamp(window_ / 3, 3, 8) * (contains(slanted_, size) ? 2 : 1);
    return size < window_ ? size : std::min(side, size);
  }

  Quasi shrunk(const Quasi& value) {
    Quasi result = value.affine;
    for (const Quasi::Floor& floor : value.floors) {
      const Int side = sideFor(floor.divisor);
      if (side != floor.divisor) addOnce(changes_[side], floor.divisor.str());
      Int factor = floor.factor;
      // Where the term is the edge of a tile, so may be a part of the constant.
      if (floorMod(factor, floor.divisor).isZero()) {
        factor = floorDiv(factor, floor.divisor) * side;
        const Int tiles = floorDiv(2 * result.affine.constant() + floor.divisor, 2 * floor.divisor);
        result = result + tiles * (side - floor.divisor);
      }
      result = result + factor * floorDiv(shrunk(floor.numerator), side);
    }
    return result;
  }

  int window_;
  /// The sizes of tiles along several counters at once.
  std::vector<Int> slanted_;
  /// By the size that is drawn.
  std::map<Int, std::vector<std::string>> changes_;
};

/// How many values the longest loop has in the picture, within the narrowest window.
int visibleLength(const Scene& scene) {
  std::map<std::string, std::set<Int>> values;
  int longest = 6;
  for (const Instance& instance : scene.instances) {
    for (const auto& [name, value] : instance.source) {
      values[name].insert(value);
      longest = std::max(longest, count(values[name]));
    }
  }
  return std::min(longest, std::ranges::min(scene.figures, {}, &Figure::window).window);
}

Miniature withSmallTiles(Scene& scene, const Dependences& dependences, const Plan& plan,
                         const std::vector<Stage>& stages) {
  Shrinker shrinker(plan.tree, count(scene.parameters), visibleLength(scene));
  Plan small = plan;
  shrinker.shrink(small.tree);
  std::vector<Stage> smallStages = stages;
  for (Stage& stage : smallStages) shrinker.shrink(stage);
  if (shrinker.changes().empty()) return {plan.tree, stages};
  try {
    if (scene.fault.empty()) prove(*scene.region, dependences, small, true);
  } catch (const std::runtime_error&) {
    scene.notes.emplace_back("The tiles are larger than the picture.");
    return {plan.tree, stages};
  }
  scene.notes.push_back("Tile sizes are drawn smaller: " + shrinker.changes() + ".");
  return {std::move(small.tree), std::move(smallStages)};
}

} // namespace

Miniature miniature(Scene& scene, const Dependences& dependences, const Plan& plan,
                    const std::vector<Stage>& stages) {
  if (scene.figures.empty()) return {};
  Miniature order = withSmallTiles(scene, dependences, plan, stages);
  if (!hasRunTimeTiles(plan.tree)) return order;
  const int b = std::clamp(visibleLength(scene) / 4, 2, 8);
  fixSizes(order.tree, order.stages, *scene.region, {b, true});
  scene.notes.push_back("Tiles are sized at run time" +
                        (plan.tileSize > 0 ? "; here b = " + std::to_string(b) : "") + ".");
  return order;
}

} // namespace polyloom::view
