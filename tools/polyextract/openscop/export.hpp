#pragma once

#include "format/analysis.hpp"
#include "openscop/document.hpp"

namespace polyloom::openscop {

/// A scop for each region, with the scatterings of the original order.
Document documentOf(const Program& program);

} // namespace polyloom::openscop
