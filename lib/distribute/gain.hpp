#pragma once

#include "distribute/cuts.hpp"

namespace polyloom {

/// Why more ranks would not be faster, however large the sizes; empty if they would. It compares
/// degrees: the number of long loops that the work has, and that which the moving data have.
std::string obstacleToGaining(const Dependences& dependences, const std::vector<Stage>& stages,
                              const std::vector<Cut>& cuts);

} // namespace polyloom
