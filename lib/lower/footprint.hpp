#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// The footprints that a guard must test for the dependence analysis to hold: those of arrays that
/// it took to lie apart, and of written arrays whose rows it took to lie apart.
std::vector<Footprint> footprintsOf(const Region& region, const Polyhedron& context);

} // namespace polyloom
