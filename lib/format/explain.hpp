#pragma once

#include "model/program.hpp"
#include "model/tree.hpp"

#include <string>

namespace polyloom {

/// What `plan` does with the region, in a few lines for its user. The first is a diagnostic with
/// the region's place; the last has no line feed.
std::string explain(const Region& region, const Plan& plan);

} // namespace polyloom
