#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

namespace polyloom {

// The bound on scratch memory: the size of the region's arrays, and for each thread a copy of its
// work arrays and 2 MB. Packed operands, which the level 2 cache bounds, may raise the 2 MB.

/// Sets `kernel.room` to that bound, unless the kernel's scratch is within it for all sizes.
void boundScratch(Kernel& kernel, const Region& region, const Dependences& dependences);

/// Whether the copies of a temporary pass the bound at typical sizes, or once one parameter is much
/// larger than the others, as the number of time steps may be.
bool outgrowsArrays(const std::vector<Buffer>& buffers, const Region& region,
                    const Dependences& dependences);

} // namespace polyloom
