#pragma once

#include "format/analysis.hpp"
#include "openscop/document.hpp"

namespace polyloom::openscop {

/// Names for the dimensions of scatterings: `t1`, `t2`, ..., with a longer stem if the scop uses
/// one.
std::vector<std::string> dimensionNames(const Scop& scop, int levels);

/// A scop for each region, with the scatterings of the original order.
Document documentOf(const Program& program);

} // namespace polyloom::openscop
