#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

#include <string>

namespace polyloom {

/// For each nest of a region of `program`, in its user's names and lines: what `plan` does with
/// it, and what keeps its loops off the threads. `kernel` is its new code, or null if the region
/// stays as it was. The first line is a diagnostic with the region's place; the last has no line
/// feed.
std::string explain(const Program& program, const Region& region, const Dependences& dependences,
                    const Plan& plan, const Kernel* kernel);

} // namespace polyloom
