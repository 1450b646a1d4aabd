#pragma once

#include "distribute/distribution.hpp"

namespace polyloom {

/// All that is below one node of a plan, during one iteration of the loops down to that node.
struct Cut {
  std::vector<int> path;
  /// From the root to the node.
  std::vector<const Node*> nodes;
  Nest nest;

  static Cut whole(const Region& region, const Dependences& dependences, const Plan& plan);

  /// The loops among `nodes`.
  [[nodiscard]] std::vector<const Node*> steps() const;

  /// The cuts at the node's children, without empty ones. Nothing if ranks cannot exchange values
  /// between them: the order is not that of the values' flow, or a private copy would have to last.
  [[nodiscard]] std::optional<std::vector<Cut>> children() const;
};

/// Whether the tree has no pipeline, no saved pivot and no tile that is sized at run time. Only
/// such a tree can be cut.
bool isPlainTree(const Node& tree);

/// The cut of each stage. Throws an Error unless each instance is in one stage, and no dependence
/// joins two places within a step.
std::vector<Cut> provenCuts(const Region& region, const Dependences& dependences, const Plan& plan,
                            const Distribution& distribution);

/// Why more ranks would not be faster, however large the sizes; empty if they would. It compares
/// degrees: the number of long loops that the work has, and that which the moving data have.
std::string obstacleToGaining(const Dependences& dependences, const std::vector<Stage>& stages,
                              const std::vector<Cut>& cuts);

/// What a rank runs of a stage at a time, as a region like any other.
struct LocalWork {
  Region region;
  Dependences dependences;
  Plan plan;
};

/// The names that a new variable must not take, in lower case.
std::vector<std::string> namesInUse(const Region& region);

/// Names that the region does not use: one for each step, then `first` and `last` of two blocks.
std::vector<std::string> stepAndBlockNames(const Cut& cut);

/// The steps, `first` and `last` become further parameters, which narrow the domains. The tree
/// below the cut stays, with its threads, tiles and register blocks.
LocalWork localWork(const Dependences& dependences, const Plan& plan, const Cut& cut,
                    const Stage& stage);

} // namespace polyloom
