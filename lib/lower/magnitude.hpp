#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// The most bits that the parameters' magnitudes may have if no bound, test or subscript of
/// `kernel` is to overflow 64 bits. It is at most 40. Throws Unscannable if it would be too few to
/// be of use.
int safeParameterBits(const Kernel& kernel, int parameters);

} // namespace polyloom
