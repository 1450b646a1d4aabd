#pragma once

#include "model/program.hpp"

#include <map>
#include <string>
#include <vector>

namespace polyloom {

/// `wanted`, or else the first of `wanted2`, `wanted3`, ... that is not taken.
std::string unusedName(const std::string& wanted, const std::vector<std::string>& taken);

/// The name of the innermost counter that the deepest statement's value depends on.
std::string loopName(const Region& region, const std::map<int, Quasi>& values);

} // namespace polyloom
