#include "by_hand.hpp"
#include "common/stage.hpp"
#include "format/ratio.hpp"
#include "format/sections.hpp"
#include "support/text.hpp"
#include "tile/tile.hpp"

#include <bit>

namespace polyloom {
namespace {

constexpr std::int64_t kilobyte = 1024;
constexpr std::int64_t megabyte = kilobyte * kilobyte;

std::vector<int> tileSizes(const std::string& text) {
  std::vector<int> sizes;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(',', start);
    const auto size =
        numberIn(trimmed(std::string_view(text).substr(start, end - start)), 1, largestTileSize);
    if (!size)
      throw UsageError("--sizes takes numbers from 1 to " + std::to_string(largestTileSize) +
                       " with commas between them, not " + shown(text));
    sizes.push_back(static_cast<int>(*size));
  }
  return sizes;
}

std::int64_t cacheBytes(const std::string& option, const std::string& text) {
  std::string digits = lowerCase(text);
  const std::int64_t unit = digits.ends_with('k') ? kilobyte : digits.ends_with('m') ? megabyte : 1;
  if (unit > 1) digits.pop_back();
  const auto number =
      numberIn(digits, std::max<std::int64_t>(kilobyte / unit, 1), kilobyte * megabyte / unit);
  if (!number)
    throw UsageError(option + " takes a size from 1K to 1024M, such as 32768 or 32K, not " +
                     shown(text));
  return *number * unit;
}

int vectorBytes(const std::string& text) {
  const auto bits = numberIn(text, narrowestVectorBits, widestVectorBits);
  if (!bits || !std::has_single_bit(static_cast<unsigned>(*bits)))
    throw UsageError("--vector-bits takes a power of two from " +
                     std::to_string(narrowestVectorBits) + " to " +
                     std::to_string(widestVectorBits) + ", not " + shown(text));
  return static_cast<int>(*bits / 8);
}

int vectorRegisters(const std::string& text) {
  if (const auto number = numberIn(text, fewestVectorRegisters, mostVectorRegisters))
    return static_cast<int>(*number);
  throw UsageError("--vector-registers takes a number from 8 to 128, not " + shown(text));
}

int cores(const std::string& text) {
  if (const auto number = numberIn(text, 1, 65536)) return static_cast<int>(*number);
  throw UsageError("--cores takes a number from 1 to 65536, not " + shown(text));
}

Machine machineOf(const Invocation& invocation, const std::optional<Target>& target) {
  Machine machine = Machine::host(target);
  if (const auto text = invocation.value("--cores")) machine.cores = cores(*text);
  if (const auto text = invocation.value("--l1")) machine.level1Bytes = cacheBytes("--l1", *text);
  if (const auto text = invocation.value("--l2")) machine.level2Bytes = cacheBytes("--l2", *text);
  if (const auto text = invocation.value("--vector-bits")) {
    machine.vectorBytes = vectorBytes(*text);
    machine.vectorRegisters = machine.vectorBytes >= 64 ? 32 : 16;
  }
  if (const auto text = invocation.value("--vector-registers"))
    machine.vectorRegisters = vectorRegisters(*text);
  return machine;
}

std::vector<Ratio> ratiosOf(const std::string& option, const std::string& text,
                            std::vector<std::string>& names) {
  if (auto ratios = readRatios(text, names)) return std::move(*ratios);
  throw UsageError(option + " takes numbers from 1 to 1000, as in 1:2 or b:2b:c, not " +
                   shown(text));
}

std::string tileByRatio(const Invocation& invocation, const InputFile& file) {
  RatioOptions options;
  for (const auto& [name, value] : invocation.options) {
    if (name == "--ratio")
      options.ratios = ratiosOf(name, value, options.names);
    else if (name == "--image-ratio")
      options.imageRatios = ratiosOf(name, value, options.names);
    else if (name == "--axes")
      options.axes = value;
    else if (name == "--merge")
      options.merges = true;
    else if (name != "-o")
      throw UsageError(name + " has no effect on a bare set or map");
  }
  return tiledText(file, options);
}

std::string addPlans(const Invocation& invocation) {
  // Wrong options are reported before any input is read.
  TileOptions options{.machine = machineOf(invocation, {}), .always = invocation.has("--always")};
  if (const auto text = invocation.value("--sizes")) options.sizes = tileSizes(*text);
  std::vector<std::string> sizeNames;
  if (const auto text = invocation.value("--ratio")) {
    if (!options.sizes.empty() || isByHand(invocation))
      throw UsageError("--ratio goes with neither --sizes nor a blocking");
    for (const Ratio& ratio : ratiosOf("--ratio", *text, sizeNames))
      options.sizes.push_back(static_cast<int>(ratio.factor.small()));
    options.areRatios = true;
  }
  const auto refuseBareOptions = [&](const std::string& need) {
    for (const std::string name : {"--image-ratio", "--axes", "--merge"})
      if (invocation.has(name)) throw UsageError(name + need);
  };
  if (!options.areRatios) refuseBareOptions(" needs --ratio");
  if (isByHand(invocation))
    return runByHand(invocation, [&](const Program& x) { return machineOf(invocation, x.target); });
  const std::vector<InputFile> files = invocation.readInputs();
  if (options.areRatios && files.size() == 1 && isBareRelation(files[0]))
    return tileByRatio(invocation, files[0]);
  refuseBareOptions(" is only for a bare set or map");
  if (sizeNames.size() > 1)
    throw UsageError("the tiles of a program have only one size, as in --ratio 1:2");
  auto [stream, analysis] = StageInput(invocation, files);
  options.machine = machineOf(invocation, analysis.program.target);
  const auto [target, mappings] =
      mappingsInForce(stream, std::move(analysis), invocation.has("--reassociate"),
                      invocation.has("--assume-legal"));
  std::vector<Plan> plans;
  plans.reserve(mappings.size());
  for (int r = 0; r < count(mappings); ++r)
    plans.push_back(tile(target.program.regions[r], target.dependences[r], mappings[r], options));
  stream.put("tile", writeTile(target.program, plans));
  return invocation.emitted(stream);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  Tool tool{
      "tile",
      "[FILE...]",
      "Fit the mapping to a machine, by default this one; add the section tile.",
      {{"--sizes", "N,...", "rectangular tiles of these sizes, outermost loop first"},
       {"--cores", "N", "number of cores that the tiles should keep busy"},
       {"--l1", "BYTES", "size of a core's level 1 data cache, such as 32K"},
       {"--l2", "BYTES", "size of a core's level 2 cache, such as 1M"},
       {"--vector-bits", "N", "width of a vector register"},
       {"--vector-registers", "N", "number of vector registers"},
       {"--always", "", "use the new code and all threads, however little the work"},
       {"--ratio", "N:...", "tiles of these multiples of b, read from POLYLOOM_TILE at run time"},
       {"--image-ratio", "N:...", "with --ratio on a bare map, the same for its values"},
       {"--axes", "SUM,...", "with --ratio, tile along these sums of the indices"},
       {"--merge", "", "with --ratio, keep each tile in one polyhedron"},
       reassociateOption()}};
  append(tool.options, byHandOptions());
  return runTool(tool, argc, argv, addPlans);
}
