#pragma once

#include "distribute/distribution.hpp"
#include "scene.hpp"

namespace polyloom::view {

/// A key that sorts the instances in their original order.
std::vector<Int> originalTime(const Scene& scene, int instance);

/// Gives each instance its step and its tile under `tree`. All the iterations of a parallel or
/// vector loop start in the same step. A tile is an iteration of the outermost group of tile loops.
void runTree(Scene& scene, const Node& tree);

/// Gives each instance the one of `ranks` that owns it in its stage of `tree`; the first, if there
/// are no stages.
void assignOwners(Scene& scene, const Node& tree, const std::vector<Stage>& stages, int ranks);

/// Gives each instance its place in the loops of `mapping`, and each figure its target axes.
void mapInstances(Scene& scene, const Node& mapping);

} // namespace polyloom::view
