#pragma once

#include "deps/dependences.hpp"
#include "model/tree.hpp"
#include "scene.hpp"

namespace polyloom::view {

/// The tree of `plan` with its tiles made small enough for the scene's windows, and with a note on
/// that in the scene.
///
///     loop ii { floor(i/256) }      =>      loop ii { floor(i/4) }
///
/// A legal plan is only replaced by one that is proved legal too.
Node miniature(Scene& scene, const Dependences& dependences, const Plan& plan);

} // namespace polyloom::view
