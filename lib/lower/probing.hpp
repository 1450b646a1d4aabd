#pragma once

#include "deps/probes.hpp"
#include "lower/code.hpp"

namespace polyloom {

/// Loops over the counters of `statement` that `probe` depends on. The body of their Statement is a
/// Block of the subscripts, followed by the tests that must all hold.
Code probingLoops(const Region& region, const Statement& statement, const Probe& probe,
                  const Polyhedron& context);

} // namespace polyloom
