#pragma once

#include "model/target.hpp"

#include <cstdint>

namespace polyloom {

/// The target, and what each of its cores offers.
struct Machine {
  int cores = 2;
  std::int64_t level1Bytes = 32768;
  std::int64_t level2Bytes = 524288;
  int vectorBytes = 32;
  int vectorRegisters = 16;

  /// The machine that this program runs on, but with the vectors of `target`, if there is one.
  static Machine host(const std::optional<Target>& target = {});
};

} // namespace polyloom
