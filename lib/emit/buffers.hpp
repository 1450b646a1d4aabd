#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// The buffers in scope that have a constant size. Small ones lie on the stack, and the others in
/// an arena, which is one block of scratch memory.
struct Occupancy {
  static constexpr std::int64_t cacheLine = 64;

  std::int64_t stackBytes = 0;
  std::int64_t arenaBytes = 0;

  /// Whether there was room.
  bool takeStack(std::int64_t bytes);
  /// The offset of the buffer, in whole cache lines.
  std::int64_t takeArena(std::int64_t bytes);
};

/// The size of a buffer, if it is constant and not too large for an arena.
std::optional<std::int64_t> constantBytes(const Buffer& buffer);
} // namespace polyloom
