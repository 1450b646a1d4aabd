// Reads a stream from standard input. Runs the code of each region before and after each pass of
// lib/lower, at small sizes, and compares every store. Prints how often each pass changed the code.

#include "../dice.hpp"
#include "format/sections.hpp"
#include "interpreter.hpp"
#include "lower/dump.hpp"
#include "lower/lower.hpp"

#include <iostream>
#include <sstream>

namespace polyloom::passes {
namespace {

constexpr int sizesPerRegion = 3;
constexpr int largestSize = 28;

void require(bool holds, const std::string& otherwise, const Address& address,
             const Region& region) {
  if (holds) return;
  std::string text = otherwise + " " + region.arrays[address[0]].name;
  for (int d = 1; d < count(address); ++d) text += "[" + std::to_string(address[d]) + "]";
  throw std::runtime_error(text);
}

/// Against the original order, the buffers of the first pass may save any store but the last.
void compareWithOriginal(const Trace& original, const Trace& after, const Region& region) {
  for (const auto& entry : after.stores)
    require(original.stores.contains(entry.first), "it also stores", entry.first, region);
  for (const auto& [address, values] : original.stores) {
    const Array& array = region.arrays[address[0]];
    if (!array.isLiveOut || array.reach == Array::Reach::Local) continue;
    const auto own = after.stores.find(address);
    const Value last =
        own != after.stores.end() ? own->second.back() : initialValue(address, array.type);
    require(last == values.back(), "it leaves another value in", address, region);
  }
}

/// A later pass may repeat a store, or save one whose value is overwritten. Integer sums may run in
/// any order.
void compare(const Trace& before, const Trace& after, const Region& region) {
  for (const Address& address : after.loads)
    require(before.loads.contains(address), "it also loads", address, region);
  for (const auto& entry : before.stores)
    require(after.stores.contains(entry.first), "it does not store", entry.first, region);
  for (const auto& [address, values] : after.stores) {
    require(before.stores.contains(address), "it also stores", address, region);
    const std::vector<Value>& expected = before.stores.at(address);
    require(values.back() == expected.back(), "it leaves another value in", address, region);
    if (region.arrays[address[0]].type.isInteger()) continue;
    auto place = expected.begin();
    for (const Value value : values) place = std::find(place, expected.end(), value);
    require(place != expected.end(), "it stores other values in", address, region);
  }
}

/// Nothing if no point of the context is found.
std::optional<std::vector<Int>> someSizes(const Region& region, Dice& dice) {
  constexpr int tries = 50;
  for (int k = 0; k < tries; ++k) {
    std::vector<Int> sizes;
    Conjunction isThere;
    for (int p = 0; p < region.parameterCount(); ++p) {
      sizes.emplace_back(dice.between(dice.chance(70) ? largestSize / 2 : 0, largestSize));
      isThere.push_back({Affine::variable(p) - sizes[p], true});
    }
    if (!region.context.where(isThere).isIntegerEmpty()) return sizes;
  }
  return std::nullopt;
}

void checkRegion(const Region& region, const Dependences& dependences, const Plan& plan,
                 Language language, std::map<std::string, int>& changes) {
  // The first stage is the original order, without any copies of temporaries.
  std::vector<std::pair<std::string, Kernel>> stages;
  const auto observe = [&](std::string_view pass, const Kernel& kernel) {
    if (stages.empty() || dump(stages.back().second, region) != dump(kernel, region))
      stages.emplace_back(pass, kernel);
  };
  try {
    lowered(region, {}, {}, {language, false, observe});
    stages.resize(1);
    lowered(region, dependences, plan, {language, false, observe});
  } catch (const Unscannable& cause) {
    if (std::string_view(cause.what()).starts_with("polyloom has a fault")) throw;
    return;
  }
  Dice dice(region.location.line);
  for (int k = 0; k < sizesPerRegion; ++k) {
    const std::optional<std::vector<Int>> sizes = someSizes(region, dice);
    if (!sizes) return;
    Trace before;
    for (int s = 0; s < count(stages); ++s) {
      const auto& [pass, kernel] = stages[s];
      try {
        Trace after = run(kernel, *sizes);
        if (s > 0) (pass == "loops" ? compareWithOriginal : compare)(before, after, region);
        changes[pass] += static_cast<int>(s > 0 && !after.stores.empty());
        before = std::move(after);
      } catch (const TooLong&) {
        break;
      } catch (const std::runtime_error& cause) {
        std::string text = "after the pass '" + pass + "', with the parameters";
        for (const Int& size : *sizes) text += " " + size.str();
        throw Error(region.location, text + ", " + cause.what() + "\n" + dump(kernel, region));
      }
    }
  }
}

} // namespace
} // namespace polyloom::passes

int main() {
  using namespace polyloom;
  try {
    std::stringstream input;
    input << std::cin.rdbuf();
    Stream stream({{"-", input.str()}});
    const auto [target, plans] = plansInForce(stream, readAnalysis(stream), false, false);
    std::map<std::string, int> changes;
    for (int r = 0; r < count(plans); ++r)
      passes::checkRegion(target.program.regions[r], target.dependences[r], plans[r],
                          target.program.language, changes);
    for (const auto& [pass, times] : changes) std::cout << pass << ' ' << times << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
