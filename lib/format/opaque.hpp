#pragma once

#include "model/program.hpp"
#include "support/cursor.hpp"

namespace polyloom {

/// Reads a C expression in braces, in which `names` are the parameters and the counters of a
/// statement. Refuses what is plainly not pure: an assignment, or a variable that the region
/// changes. Any other name is taken to mean the same all through the region.
Expr readOpaque(Cursor& in, Language language, const Region& region,
                const std::vector<std::string>& names);

} // namespace polyloom
