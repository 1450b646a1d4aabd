#pragma once

#include "lower/outline.hpp"

namespace polyloom {

/// Gives each counter that outlives the region the value with which its last loop ended.
Outline exitValues(const Region& region);

} // namespace polyloom
