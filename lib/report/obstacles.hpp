#pragma once

#include "deps/dependences.hpp"

#include <string>
#include <vector>

namespace polyloom {

/// Why the iterations of a source loop cannot run at once, as far as one variable goes.
struct Obstacle {
  /// Such as `line 5 reads x[i - 1] at i = 2, which line 5 wrote as x[i] at i = 1`.
  std::string cause;
  std::string remedy;
};

class Obstacles {
public:
  Obstacles(const Region& region, const Dependences& dependences, bool reassociate);

  /// One for each variable through which loop `level` around `statement` carries a dependence,
  /// the hardest to remove first. Reductions that may be reordered do not count.
  [[nodiscard]] std::vector<Obstacle> ofLoop(int statement, int level) const;

private:
  const Region& region_;
  std::vector<Binding> bindings_;
  /// The same, were floating-point reductions free to be reordered.
  std::vector<Binding> reassociated_;
};

} // namespace polyloom
