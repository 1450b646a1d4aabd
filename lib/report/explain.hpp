#pragma once

#include "deps/dependences.hpp"
#include "model/tree.hpp"

#include <string>

namespace polyloom {

/// For each nest of a region of `program`, in its user's names and lines: what `plan` does with
/// it, and what keeps its loops off the threads. `isReplaced` is false if the region stays as it
/// was. The first line is a diagnostic with the region's place; the last has no line feed.
std::string explain(const Program& program, const Region& region, const Dependences& dependences,
                    const Plan& plan, bool isReplaced);

} // namespace polyloom
