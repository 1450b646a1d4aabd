#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace polyloom {

/// Seeded choices for tests. Unlike the standard distributions, they are the same in every library.
class Dice {
public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  /// Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(next() % (high - low + 1)); }
  bool chance(int percent) { return between(0, 99) < percent; }

  template <class Value>
  Value among(const std::vector<Value>& values) {
    return values[next() % values.size()];
  }
  template <class Value>
  Value among(std::initializer_list<Value> values) {
    return values.begin()[next() % values.size()];
  }

  template <class Value>
  std::vector<Value> shuffled(std::vector<Value> values) {
    for (std::size_t k = 1; k < values.size(); ++k) std::swap(values[k], values[next() % (k + 1)]);
    return values;
  }

private:
  /// SplitMix64, which gives unrelated sequences for neighbouring seeds.
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

} // namespace polyloom
