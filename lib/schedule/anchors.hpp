#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"

namespace polyloom {

/// A region in which the statements that work at a far, fixed place have one more loop, of a single
/// iteration, for each such subscript. Rows have no terms in the parameters, but can use these
/// counters, and so keep a boundary condition or a point source in step with the sweeps around it.
///
///     for j: b[n - 1][j] = b[n - 2][j]     =>     for j: for i = n - 1: ...
class Anchored {
public:
  Anchored(const Region& region, const Dependences& dependences);

  /// Whether some statement got a loop. If none did, `region` and `dependences` are empty.
  [[nodiscard]] bool hasAnchors() const { return !region_.statements.empty(); }
  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] const Dependences& dependences() const { return dependences_; }
  /// Turns a mapping of `region()` into one of the source.
  void restore(Mapping& mapping) const;

private:
  void addLoops(int statement);
  [[nodiscard]] Polyhedron widened(const Dependence& dependence) const;
  /// The variable of a statement's first new counter.
  [[nodiscard]] int firstNew(int statement) const;

  const Region& source_;
  /// For each statement, the values of its new counters, over the parameters.
  std::vector<std::vector<Affine>> anchors_;
  Region region_;
  Dependences dependences_;
};

} // namespace polyloom
