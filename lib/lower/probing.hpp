#pragma once

#include "deps/probes.hpp"
#include "lower/outline.hpp"

namespace polyloom {

/// Builds the loops by which a guard finds the least and greatest value of subscripts. Subscripts
/// that are written alike are probed once, and those of the same iterations share their loops.
class Prober {
public:
  Prober(Kernel& kernel, const Region& region) : kernel_(kernel), region_(region) {}

  /// For each subscript of `probe`, the buffer that gets its least value. The next one gets the
  /// greatest.
  std::vector<int> add(const Statement& statement, const Probe& probe);
  /// Sets the `probes` of the kernel, and returns their cost as a negative amount.
  Work finish(const Polyhedron& context, const Plan& plan);

private:
  /// Over the counters that the subscripts and tests depend on.
  struct Pass {
    Set points;
    std::vector<std::string> names;
    /// A Block of a subscript and its tests, and its buffer.
    std::vector<std::pair<Expr, int>> items;
  };

  [[nodiscard]] Action widening(const Expr& item, int least, int value);

  Kernel& kernel_;
  const Region& region_;
  std::vector<Pass> passes_;
};

} // namespace polyloom
