#include "emit/buffers.hpp"

#include <utility>

namespace polyloom {
namespace {

/// Larger buffers, and those that would pass the total, go to the heap.
constexpr std::int64_t largestOnStack = 8192;
constexpr std::int64_t mostStack = 32768;
constexpr std::int64_t largestInArena = std::int64_t{1} << 26;

} // namespace

std::optional<std::int64_t> constantBytes(const Buffer& buffer) {
  Int bytes = buffer.type.bytes;
  for (const Limit& limit : buffer.extents) {
    const std::optional<Int> extent = constantOf(limit);
    if (!extent || *extent < 1) return std::nullopt;
    bytes *= *extent;
  }
  return bytes <= largestInArena ? std::optional(bytes.small()) : std::nullopt;
}

bool Occupancy::takeStack(std::int64_t bytes) {
  if (bytes > largestOnStack || stackBytes + bytes > mostStack) return false;
  stackBytes += bytes;
  return true;
}

std::int64_t Occupancy::takeArena(std::int64_t bytes) {
  return std::exchange(arenaBytes, (arenaBytes + bytes + cacheLine - 1) / cacheLine * cacheLine);
}

} // namespace polyloom
