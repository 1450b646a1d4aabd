#pragma once

#include "scene.hpp"

namespace polyloom::view {

/// `set` where its first dimensions have `values`.
Set pinned(const Set& set, const std::vector<Int>& values);

/// Sets the parameters so that the loops fill the windows of their figures. Those that `given`
/// names have its values. Throws an Error if the region's context does not allow them.
///
/// It climbs from a size at which the deepest statement runs at all: one parameter at a time moves,
/// or all of them, for as long as that makes some loop longer and none too long.
void chooseSizes(Scene& scene, const std::map<std::string, Int>& given);

} // namespace polyloom::view
