#include "lower/passes.hpp"
#include "model/cost_constants.hpp"

#include <map>

namespace polyloom {
namespace {

/// In bytes: one buffer on the stack, all that are there at a time, and one buffer in an arena.
constexpr std::int64_t largestOnStack = 8192;
constexpr std::int64_t mostStack = 32768;
constexpr std::int64_t largestInArena = std::int64_t{1} << 26;
/// The size of a buffer, if it is constant and not too large for an arena.
std::optional<std::int64_t> constantBytes(const Buffer& buffer) {
  Int bytes = buffer.type.bytes;
  for (const Limit& limit : buffer.extents) {
    const std::optional<Int> extent = constantOf(limit);
    if (!extent || *extent < 1) return std::nullopt;
    bytes *= *extent;
  }
  return bytes <= largestInArena ? std::optional(bytes.small()) : std::nullopt;
}

/// What the buffers that are in scope take up.
struct Occupancy {
  bool isInTeam = false;
  std::int64_t stackBytes = 0;
  /// By the arena's place in `Kernel::scratch`.
  std::map<int, std::int64_t> arenaBytes;
};

class Placer {
public:
  explicit Placer(Kernel& kernel) : kernel_(kernel) {}

  void place(Code& code, Occupancy occupancy) {
    std::erase_if(code.buffers, [&](int b) { return !mentions(code, kernel_.arrays + b); });
    // Copies of one piece of code declare the same buffer, and each may get another home.
    for (int k = 0; k < count(code.buffers); ++k)
      if (Buffer buffer = placed(code.buffers[k], occupancy); buffer.scratch >= 0)
        kernel_.redeclare(code, k, std::move(buffer));
    occupancy.isInTeam = occupancy.isInTeam || code.loop.collapsed > 0;
    for (Code& child : code.children) place(child, occupancy);
  }

private:
  Buffer placed(int b, Occupancy& occupancy) {
    Buffer buffer = kernel_.buffers[b];
    if (buffer.extents.empty()) return buffer;
    const std::optional<std::int64_t> bytes = constantBytes(buffer);
    if (bytes && *bytes <= largestOnStack && occupancy.stackBytes + *bytes <= mostStack) {
      occupancy.stackBytes += *bytes;
      return buffer;
    }
    const auto key = std::tuple(bytes ? -1 : b, buffer.type.spelling, occupancy.isInTeam);
    const auto [entry, isNew] = blocks_.emplace(key, count(kernel_.scratch));
    if (isNew) {
      const Volume own{buffer.type.bytes, buffer.extents, occupancy.isInTeam};
      kernel_.scratch.push_back({bytes ? Volume{0, {}, occupancy.isInTeam} : own,
                                 bytes ? "scratch" : buffer.name + "_all", buffer.type});
    }
    buffer.scratch = entry->second;
    Scratch& block = kernel_.scratch[buffer.scratch];
    block.isFilled = block.isFilled && buffer.isFilled;
    if (!bytes) return buffer;
    std::int64_t& end = occupancy.arenaBytes[buffer.scratch];
    buffer.offset = end;
    end += (*bytes + cost::cacheLineBytes - 1) / cost::cacheLineBytes * cost::cacheLineBytes;
    block.bytes = std::max(block.bytes, Int(end));
    return buffer;
  }

  Kernel& kernel_;
  /// The block of scratch for a buffer, or with -1 the arena; by type, and whether in a team.
  std::map<std::tuple<int, std::string, bool>, int> blocks_;
};

} // namespace

void placeBuffers(Kernel& kernel) {
  Placer(kernel).place(kernel.code, {});
}

} // namespace polyloom
