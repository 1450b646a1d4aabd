#pragma once

#include "model/program.hpp"
#include "openscop/document.hpp"

namespace polyloom::openscop {

/// Where the instances of an entry stand in a nest of loops.
struct Nested : Placed {
  int entry = 0;
  /// Over the parameters and the counters.
  std::vector<Affine> iterators;
};

/// The entries as a nest whose original order is that of their scatterings, sorted by position.
/// Counters may share a name with others, and the pieces of a domain may overlap.
///
///     S1(i) -> (0, -i, 0)                for i, downward: S1(i)
///     S2(i, j) -> (1, i + j)      =>     for c2, for i: S2(i, c2 - i)
std::vector<Nested> nestOf(const Scop& scop);

} // namespace polyloom::openscop
