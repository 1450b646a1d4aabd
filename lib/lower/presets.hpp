#pragma once

#include "deps/dependences.hpp"
#include "lower/outline.hpp"

namespace polyloom {

/// Whether, for all parameters of the region's context, `points` has a point, though no single
/// piece does. A compiler then cannot see that a variable which is stored at those points is always
/// set, and warns where it is read; so the variable is zeroed first.
bool isCoveredInParts(const Set& points, const Region& region);

/// `code`, after zeroing the scalar temporaries whose last values are covered in parts.
Outline afterPresets(Outline code, const Region& region, const Dependences& dependences);

} // namespace polyloom
