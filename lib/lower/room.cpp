#include "lower/room.hpp"

#include "lower/ranges.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t spareBytesPerThread = std::int64_t{2} << 20;
/// The values that `outgrowsArrays` tries: for a parameter without a hint, for the one that is much
/// larger, and for a tile size that is chosen at run time.
constexpr int typicalSize = 1000;
constexpr int largeSize = 10'000'000;
constexpr int typicalTileSize = 32;

/// The box around the elements that the region touches. Nothing if some subscript is unknown.
std::optional<Volume> volumeOf(const Region& region, int a) {
  const Array& array = region.arrays[a];
  const int parameters = region.parameterCount();
  std::vector<std::vector<Polyhedron>> shadows(array.rank);
  for (const Statement& statement : region.statements)
    for (const Access& access : statement.accesses) {
      if (access.array != a) continue;
      const Set touched = access.relation.intersected(statement.domain).intersected(region.context);
      for (const Polyhedron& piece : touched.pieces())
        for (int d = 0; d < array.rank; ++d)
          addOnce(shadows[d], imageOf(piece, parameters,
                                      {Affine::variable(parameters + statement.depth() + d)}));
    }
  Volume volume{array.type.bytes};
  for (const std::vector<Polyhedron>& pieces : shadows) {
    std::optional<Box> box = pieces.empty() ? std::nullopt : boxOf(pieces, parameters);
    if (!box) return std::nullopt;
    if (!constantOf(box->extent)) box->extent.push_back({constant(0)});
    volume.extents.push_back(std::move(box->extent));
  }
  return volume;
}

std::vector<Volume> roomOf(const Region& region, const Dependences& dependences, const Int& spare) {
  std::vector<Volume> room = {{spare, {}, true}};
  for (int a = 0; a < count(region.arrays); ++a) {
    std::optional<Volume> volume = volumeOf(region, a);
    if (!volume || volume->extents.empty()) continue;
    volume->isPerThread = std::ranges::count(dependences.temporaries, a, &Temporary::array) > 0;
    const auto same = std::ranges::find_if(room, [&](const Volume& other) {
      return other.extents == volume->extents && other.isPerThread == volume->isPerThread;
    });
    if (same == room.end())
      room.push_back(std::move(*volume));
    else
      same->bytes += volume->bytes;
  }
  return room;
}

/// `point` is extended by tile sizes as far as the extents need.
Int bytesAt(Int bytes, const std::vector<Limit>& extents, std::vector<Int> point) {
  for (const Limit& extent : extents) {
    Int greatest = 0;
    for (const std::vector<Quasi>& list : extent) {
      std::optional<Int> least;
      for (const Quasi& value : list) {
        point.resize(std::max(count(point), value.size()), typicalTileSize);
        least = least ? std::min(*least, value.at(point)) : value.at(point);
      }
      greatest = std::max(greatest, least.value_or(0));
    }
    bytes *= greatest;
  }
  return bytes;
}

bool hasConstantSize(const Buffer& buffer) {
  return std::ranges::all_of(buffer.extents,
                             [](const Limit& extent) { return constantOf(extent).has_value(); });
}

} // namespace

void boundScratch(Kernel& kernel, const Region& region, const Dependences& dependences) {
  Int arenas = 0;
  bool hasOthers = false;
  for (const Scratch& block : kernel.scratch) {
    if (block.extents.empty()) arenas += block.bytes;
    hasOthers = hasOthers || !block.extents.empty();
  }
  const bool arenasHoldCopies = std::ranges::any_of(kernel.buffers, [](const Buffer& buffer) {
    return buffer.holdsCopies && buffer.scratch >= 0 && hasConstantSize(buffer);
  });
  const Int spare = std::max(Int(spareBytesPerThread), arenasHoldCopies ? Int(0) : arenas);
  if (hasOthers || arenas > spare) kernel.room = roomOf(region, dependences, spare);
}

bool outgrowsArrays(const std::vector<Buffer>& buffers, const Region& region,
                    const Dependences& dependences) {
  const auto typical = listOf(region.parameters, [&](const Parameter& parameter) {
    return parameter.hint.value_or(typicalSize);
  });
  std::vector<Volume> room;
  for (int large = -1; large < count(typical); ++large) {
    std::vector<Int> point = typical;
    if (large >= 0 && !region.parameters[large].hint) point[large] = largeSize;
    Int needed = 0;
    for (const Buffer& buffer : buffers)
      if (buffer.holdsCopies)
        needed = std::max(needed, bytesAt(buffer.type.bytes, buffer.extents, point));
    if (needed <= spareBytesPerThread) continue;
    if (room.empty()) room = roomOf(region, dependences, spareBytesPerThread);
    for (const Volume& volume : room) needed -= bytesAt(volume.bytes, volume.extents, point);
    if (needed.sign() > 0) return true;
  }
  return false;
}

} // namespace polyloom
