#pragma once

#include "distribute/distribution.hpp"
#include "scene.hpp"

namespace polyloom::view {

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

} // namespace polyloom::view
