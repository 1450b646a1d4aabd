#include "miniature.hpp"

#include "deps/proof.hpp"

namespace polyloom::view {
namespace {

class Shrinker {
public:
  Shrinker(int parameters, int window) : parameters_(parameters), window_(window) {}

  [[nodiscard]] const std::vector<std::string>& changes() const { return changes_; }

  /// Also drops what only concerns storage and instructions.
  void shrink(Node& node) {
    for (auto& entry : node.values) entry.second = shrunk(entry.second);
    for (auto& entry : node.members)
      for (Constraint& constraint : entry.second) constraint.value = shrunk(constraint.value);
    node.jam = 1;
    node.isPadded = false;
    while (node.children.size() == 1 && node.children[0].kind != Node::Kind::Loop &&
           node.children[0].kind != Node::Kind::Part) {
      std::vector<Node> below = std::move(node.children[0].children);
      node.children = std::move(below);
    }
    for (Node& child : node.children) shrink(child);
  }

private:
  /// A slanted tile needs a longer side to hold as many points.
  [[nodiscard]] Int sideFor(const Quasi& numerator) const {
    int counters = 0;
    for (int v = parameters_; v < numerator.size(); ++v) counters += numerator.uses(v) ? 1 : 0;
    const int side = std::clamp(window_ / 3, 3, 8);
    return counters > 1 ? 2 * side : side;
  }

  Quasi shrunk(const Quasi& value) {
    Quasi result = value.affine;
    for (const Quasi::Floor& floor : value.floors) {
      const Int side = floor.divisor < window_ ? floor.divisor
                                               : std::min(sideFor(floor.numerator), floor.divisor);
      if (side != floor.divisor) addOnce(changes_, floor.divisor.str() + " as " + side.str());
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

  int parameters_;
  int window_;
  std::vector<std::string> changes_;
};

} // namespace

Node miniature(Scene& scene, const Dependences& dependences, const Plan& plan) {
  if (scene.figures.empty()) return plan.tree;
  Shrinker shrinker(count(scene.parameters),
                    std::ranges::min(scene.figures, {}, &Figure::window).window);
  Plan small = plan;
  shrinker.shrink(small.tree);
  if (shrinker.changes().empty()) return plan.tree;
  try {
    if (scene.fault.empty()) prove(*scene.region, dependences, small, true);
  } catch (const std::runtime_error&) {
    scene.notes.emplace_back("The tiles are larger than the picture.");
    return plan.tree;
  }
  scene.notes.push_back("Tile sizes are drawn smaller: " + join(shrinker.changes(), ", ") + ".");
  return small.tree;
}

} // namespace polyloom::view
