#pragma once

#include "deps/dependences.hpp"
#include "distribute/distribution.hpp"
#include "model/tree.hpp"
#include "scene.hpp"

/// The steps that fill a scene, in the order in which `scenesOf` takes them.
namespace polyloom::view {

/// Shares out `statements` among the figures of `scene`, with their source axes. One joins a deeper
/// one if that has all its counters, and both are in one nest of the source or of `mapping`.
/// `isLarge` allows as many values of a counter as can be told apart.
void chooseFigures(Scene& scene, std::vector<int> statements, const Node& mapping, bool isLarge);

/// `set` where its first dimensions have `values`.
Set pinned(const Set& set, const std::vector<Int>& values);

/// Sets the parameters so that the loops fill the windows of their figures. Those that `given`
/// names have its values. Throws an Error if the region's context does not allow them.
///
/// It climbs from a size at which the deepest statement runs at all: one parameter at a time moves,
/// or all of them, for as long as that makes some loop longer and none too long.
void chooseSizes(Scene& scene, const std::map<std::string, Int>& given);

bool holdsAt(const Conjunction& condition, const std::vector<Int>& point);

/// Lists the instances of the figures' statements, with their places in the source. A counter takes
/// the first values that fit its figure's window, or only the first if it has no axis.
void listInstances(Scene& scene);

/// Lists the dependences within each figure: those along which a value flows, and from each access
/// that to the next write. If the scene has a fault, marks those that its steps break.
void listArrows(Scene& scene, const Dependences& dependences, bool reassociate);

/// The order and the owners to draw.
struct Miniature {
  Node tree;
  std::vector<Stage> stages;
};

/// The tree of `plan` and its `stages`, with tiles and blocks made small enough for the scene's
/// windows. Adds a note on that to the scene.
///
///     loop ii { floor(i/256) }      =>      loop ii { floor(i/4) }
///
/// A legal plan is only replaced by one that is proved legal too.
Miniature miniature(Scene& scene, const Dependences& dependences, const Plan& plan,
                    const std::vector<Stage>& stages);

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
