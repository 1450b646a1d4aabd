#pragma once

#include "model/program.hpp"

namespace polyloom {

/// Computes the elements of a temporary array where they are read, so that the array needs no
/// memory. Each statement that writes it is copied in front of each read, with a scalar as target.
///
///     for i: d[i] = 0                                for i:
///     for 0 < i < n: d[i] = h[i+1] - h[i-1]    =>      if i = 0 or i = n: d = 0
///     for i: u[i] -= c * d[i]                          if 0 < i < n: d = h[i+1] - h[i-1]
///                                                      u[i] -= c * d
///
/// An array stays if it is read after the region, if an operand of one of its values changes before
/// the value is read, or if computing values again would cost more than loading them.
void forwardTemporaries(Region& region, const std::function<std::string(const std::string&)>& name);

} // namespace polyloom
