#pragma once

#include "deps/dependences.hpp"
#include "scene.hpp"

namespace polyloom::view {

bool holdsAt(const Conjunction& condition, const std::vector<Int>& point);

/// Lists the instances of the figures' statements, with their places in the source. A counter takes
/// the first values that fit its figure's window, or only the first if it has no axis.
void listInstances(Scene& scene);

/// Lists the dependences within each figure: those along which a value flows, and from each access
/// that to the next write. If the scene has a fault, marks those that its steps break.
void listArrows(Scene& scene, const Dependences& dependences, bool reassociate);

} // namespace polyloom::view
