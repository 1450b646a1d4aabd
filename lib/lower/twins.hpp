#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

namespace polyloom {

/// Finds the inputs that may be the very array that is written, and adds them to the `twins` of its
/// footprint.
///
///     for i
///       t = base[i]                  result may be base,
///       result[i] = t + slope[i+1]   but not slope
///
/// That is harmless if each element is stored once, and the input's element is read only by the
/// iteration that stores it, before it does so.
void findTwins(Kernel& kernel, const Region& region, const Dependences& dependences);

/// The pointer or array that the subscripts of `array` are applied to.
std::string_view baseOf(const Array& array);

} // namespace polyloom
