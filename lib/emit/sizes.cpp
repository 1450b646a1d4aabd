#include "emit/spelling.hpp"

namespace polyloom {
namespace {

// The other loops of the team give m tasks, so this one needs w = ceil(2 threads / m) tiles. Its n
// values go in the least multiple of w tiles that are not too large:
//
//     size = ceil(n / (w · ceil(n / (w · most))))
void addSharedSize(const SharedSize& size, Variables& variables, const std::string& threads,
                   std::vector<ChosenSize>& all) {
  std::string wanted = "(2 * " + threads + " - 1)";
  for (int l = 1; l < count(size.lengths); ++l)
    wanted += " / " + variables.upper({{size.lengths[l]}, {constant(1)}});
  const std::string tiles = variables.lasting(size.name + "_tiles");
  all.push_back({tiles, wanted + " + 1"});
  const std::string last = variables.lasting(size.name + "_span");
  all.push_back({last, variables.upper({{size.lengths[0] - 1}, {constant(0)}})});
  const std::string even = last + " / (" + tiles + " * (" + last + " / (" +
                           std::to_string(size.most) + " * " + tiles + ") + 1)) + 1";
  all.push_back({variables.lasting(size.name + "_size"),
                 variables.folded("max", {even, std::to_string(size.least)})});
  variables.rename(size.variable, all.back().name);
}

} // namespace

std::vector<ChosenSize> chosenSizes(const Kernel& kernel, Variables& variables,
                                    const std::string& threads) {
  std::vector<ChosenSize> all;
  if (kernel.tileSize >= 0) {
    all.push_back({variables.lasting("tile_size")});
    variables.rename(kernel.tileSize, all.back().name);
  }
  for (const SharedSize& size : kernel.sharedSizes) {
    const SharedSize& first =
        *std::ranges::find_if(kernel.sharedSizes, [&](const SharedSize& other) {
          return other.lengths == size.lengths && other.least == size.least &&
                 other.most == size.most;
        });
    if (&first == &size)
      addSharedSize(size, variables, threads, all);
    else
      variables.rename(size.variable, std::string(variables.name(first.variable)));
  }
  return all;
}

} // namespace polyloom
