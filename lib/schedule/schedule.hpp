#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace polyloom {

enum class Algorithm : std::uint8_t { Pluto, Feautrier, Lamport, Identity };

/// Which loops are outermost.
enum class Nesting : std::uint8_t {
  /// Whichever suits the algorithm.
  Free,
  /// Time loops. All processors finish a step before any begins the next.
  Synchronous,
  /// The space loops along which no dependence runs backwards.
  Asynchronous,
};

struct ScheduleOptions {
  Algorithm algorithm = Algorithm::Pluto;
  Nesting nesting = Nesting::Free;
  bool reassociate = false;
};

struct Scheduled {
  Mapping mapping;
  /// For each statement of the mapping, the serial loops outside any that can run in parallel.
  std::vector<int> serialLoops;
  /// For the user: that a budget ran out, say.
  std::vector<std::string> warnings;
};

/// A legal mapping by the chosen algorithm. Statements are cut into portions where that leaves
/// fewer serial loops.
Scheduled schedule(const Region& region, const Dependences& dependences,
                   const ScheduleOptions& options);

} // namespace polyloom
