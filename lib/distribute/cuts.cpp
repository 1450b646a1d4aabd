#include "distribute/cuts.hpp"

#include "deps/witness.hpp"

namespace polyloom {
namespace {

bool isPrivate(const Live& live) {
  return live.binding.temporary >= 0;
}

bool canBeStep(const Nest& nest, const Node& loop) {
  const auto hasValue = [&](int s) { return loop.values.contains(s); };
  return loop.jam == 1 && !loop.isPadded && std::ranges::all_of(nest.statements(), hasValue) &&
         nest.isForward(loop.values) && std::ranges::none_of(nest.live(), [&](const Live& live) {
           return isPrivate(live) && live.pairs.allows(nest.distance(live, loop.values) - 1);
         });
}

void provePlaces(const Cut& cut, const Stage& stage) {
  const Region& region = cut.nest.region();
  for (const int s : cut.nest.statements())
    if (!stage.places.contains(s))
      throw Error(stage.location, "the stage gives no place to " + region.statements[s].name());
  for (const Live& live : cut.nest.live()) {
    for (const int sign : {1, -1}) {
      Live broken = live;
      broken.pairs.addInequality(Int(sign) * cut.nest.distance(live, stage.places) - 1);
      if (!broken.pairs.isIntegerEmpty())
        throw Error(stage.location,
                    "within one step, two places share " + witness(region, broken).text);
    }
  }
}

void collectCuts(const Cut& cut, const std::vector<Stage>& stages, std::vector<Cut>& cuts) {
  if (cut.nest.pieces().empty()) return;
  const Stage& next = stages[std::min(cuts.size(), stages.size() - 1)];
  if (cuts.size() == stages.size() ||
      std::ranges::mismatch(cut.path, next.path).in1 != cut.path.end())
    throw Error(next.location, "the stages must follow the tree, but none here holds " +
                                   someInstance(cut.nest.region(), cut.nest.pieces()[0]));
  if (next.path == cut.path) {
    provePlaces(cut, next);
    cuts.push_back(cut);
    return;
  }
  const std::optional<std::vector<Cut>> children = cut.children();
  if (!children)
    throw Error(next.location, "the stage lies too deep in the tree: a temporary, a reordered "
                               "reduction or a jammed loop would span its steps");
  for (const Cut& child : *children) collectCuts(child, stages, cuts);
}

} // namespace

Cut Cut::whole(const Region& region, const Dependences& dependences, const Plan& plan) {
  return {{}, {&plan.tree}, Nest(region, dependences, plan.reassociate)};
}

std::vector<const Node*> Cut::steps() const {
  return filtered(nodes, [](const Node* node) { return node->kind == Node::Kind::Loop; });
}

std::optional<std::vector<Cut>> Cut::children() const {
  const std::vector<Node>& below = nodes.back()->children;
  if (below.empty()) return std::nullopt;
  std::vector<Nest> nests = {nest};
  if (below[0].kind == Node::Kind::Loop) {
    if (!canBeStep(nest, below[0])) return std::nullopt;
    nests = {nest.inside(below[0].values)};
  } else if (below[0].kind == Node::Kind::Part) {
    Partition partition = nest.partition(below);
    if (!partition.leftOut.empty() || !partition.backward.empty() ||
        std::ranges::any_of(partition.forward, isPrivate))
      return std::nullopt;
    nests = std::move(partition.parts);
  }
  std::vector<Cut> cuts;
  for (int k = 0; k < count(nests); ++k) {
    if (nests[k].pieces().empty()) continue;
    Cut& cut = cuts.emplace_back(Cut{path, nodes, std::move(nests[k])});
    cut.path.push_back(k);
    cut.nodes.push_back(&below[k]);
  }
  return cuts;
}

bool isPlainTree(const Node& tree) {
  return tree.kind != Node::Kind::Save && tree.mode < Node::Mode::Pipelined && !tree.size.isSet() &&
         std::ranges::all_of(tree.children, isPlainTree);
}

std::vector<Cut> provenCuts(const Region& region, const Dependences& dependences, const Plan& plan,
                            const Distribution& distribution) {
  if (plan.keepsOriginal || !isPlainTree(plan.tree))
    throw Error(
        distribution.stages[0].location,
        "stages need a tree without keep-original, pipelines, saved pivots and run-time sizes");
  std::vector<Cut> cuts;
  collectCuts(Cut::whole(region, dependences, plan), distribution.stages, cuts);
  if (cuts.size() < distribution.stages.size())
    throw Error(distribution.stages[cuts.size()].location, "no instance is left for this stage");
  return cuts;
}

} // namespace polyloom
