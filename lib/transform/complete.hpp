#pragma once

#include "model/mapping.hpp"
#include "model/program.hpp"

namespace polyloom {

/// Gives every statement a mapping of full rank, and keeps the order. Instances that tie run in
/// their original order, so the new inner rows spell out as much of that order as is needed:
///
///     S1[i, j] -> [j]        =>     S1[i, j] -> [j, i]
///     S2[i] -> [0]                  S2[i] -> [0, i]
///
/// Their quality is Unknown. Completing a mapping without rows gives the original order.
Mapping completed(const Region& region, Mapping mapping);

} // namespace polyloom
