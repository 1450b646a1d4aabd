#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Loads first, and once, the elements that several statements of `block` read. The statements are
/// independent assignments. A compiler would load again after each store, which might have changed
/// the element.
void shareLoads(Code& block, Kernel& kernel);

} // namespace polyloom
