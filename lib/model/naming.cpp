#include "model/naming.hpp"

#include <cctype>

namespace polyloom {

std::string unusedName(const std::string& wanted, const std::vector<std::string>& taken) {
  const bool endsInDigit = std::isdigit(static_cast<unsigned char>(wanted.back())) != 0;
  std::string name = wanted;
  for (int k = 2; contains(taken, name); ++k)
    name = wanted + (endsInDigit ? "_" : "") + std::to_string(k);
  return name;
}

std::string sourceName(const Region& region, const std::string& counter) {
  const std::size_t last = counter.find_last_not_of("0123456789");
  if (last == std::string::npos || last + 1 == counter.size() || counter[last] != '_')
    return counter;
  const std::string stem = counter.substr(0, last);
  const bool isTaken = std::ranges::count(region.arrays, stem, &Array::name) > 0 ||
                       std::ranges::count(region.parameters, stem, &Parameter::name) > 0;
  return isTaken ? stem : counter;
}

std::string loopName(const Region& region, const std::map<int, Quasi>& values) {
  std::string name = "step";
  int deepest = 0;
  for (const auto& [s, value] : values) {
    const Statement& statement = region.statements[s];
    const int counter = value.size() - 1 - region.parameterCount();
    if (counter < 0 || statement.depth() <= deepest) continue;
    deepest = statement.depth();
    name = statement.counters[counter].name;
  }
  return name;
}

} // namespace polyloom
