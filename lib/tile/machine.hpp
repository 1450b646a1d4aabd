#pragma once

#include <cstdint>

namespace polyloom {

/// What one core of the target offers.
struct Machine {
  std::int64_t level1Bytes = 32768;
  std::int64_t level2Bytes = 524288;
  int vectorBytes = 32;
  int vectorRegisters = 16;

  /// The machine that this program runs on.
  static Machine host();
};

} // namespace polyloom
