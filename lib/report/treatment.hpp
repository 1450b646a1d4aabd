#pragma once

#include "lower/code.hpp"

#include <string>
#include <vector>

namespace polyloom {

/// What the new code does with one statement, beyond ordering its instances.
struct Treatment {
  /// Such as `loop i runs on threads`.
  std::vector<std::string> sentences;
  bool hasThreads = false;
  /// The counters whose loops stay around the threads, which start anew in each iteration.
  std::vector<std::string> aroundThreads;
};

/// The tree gives the loops their meaning in the user's terms. Which of them are on threads, in
/// lanes or jammed is read from the `kernel` that was written for it, since a pass may have
/// declined.
Treatment treatmentOf(const Region& region, const Node& tree, const Kernel& kernel, int statement);

} // namespace polyloom
