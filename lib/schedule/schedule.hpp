#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace polyloom {

enum class Algorithm : std::uint8_t { Pluto, Identity };

struct ScheduleOptions {
  Algorithm algorithm = Algorithm::Pluto;
  bool reassociate = false;
};

struct Scheduled {
  Mapping mapping;
  /// For the user: that a budget ran out, say.
  std::vector<std::string> warnings;
};

Scheduled schedule(const Region& region, const Dependences& dependences,
                   const ScheduleOptions& options);

} // namespace polyloom
