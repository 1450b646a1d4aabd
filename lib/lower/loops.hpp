#pragma once

#include "lower/outline.hpp"

namespace polyloom {

/// Finds the bounds of the outline's loops and the guards of its statements, for the values of the
/// parameters in `context`. An innermost loop is cut where its statements start and end:
///
///     for j in 0 .. n              S1(0)
///       if j < n: S1(j)      =>    for j in 1 .. n-1: S1(j), S2(j)
///       if j > 0: S2(j)            S2(n)
Code writeLoops(const Outline& outline, const Polyhedron& context);

} // namespace polyloom
