#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Gives `kernel` the footprints that its guard must test for the dependence analysis to hold:
/// those of arrays that it took to lie apart, and of written arrays whose rows it took to lie
/// apart. Returns what the test costs, as a negative amount.
Work findFootprints(Kernel& kernel, const Region& region, const Plan& plan,
                    const Polyhedron& context);

} // namespace polyloom
