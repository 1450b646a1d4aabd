#pragma once

#include "model/program.hpp"
#include "model/tree.hpp"

#include <string>
#include <vector>

namespace polyloom {

/// What a schedule tree does with one statement, beyond ordering its instances.
struct Treatment {
  /// Such as `loop i runs on threads`.
  std::vector<std::string> sentences;
  bool hasThreads = false;
  /// The counters whose loops stay around the threads, which start anew in each iteration.
  std::vector<std::string> aroundThreads;
};

Treatment treatmentOf(const Region& region, const Node& tree, int statement);

} // namespace polyloom
