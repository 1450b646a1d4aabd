#pragma once

#include "model/program.hpp"

#include <map>
#include <string>
#include <vector>

namespace polyloom {

/// `wanted`, or else the first of `wanted2`, `wanted3`, ... that is not taken.
std::string unusedName(const std::string& wanted, const std::vector<std::string>& taken);

/// What the source calls a counter that is `i_2` in the model because an array or a parameter is
/// `i`.
std::string sourceName(const Region& region, const std::string& counter);

/// The name of the innermost counter that the deepest statement's value depends on.
std::string loopName(const Region& region, const std::map<int, Quasi>& values);

} // namespace polyloom
