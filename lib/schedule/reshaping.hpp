#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"
#include "model/program.hpp"
#include "schedule/graph.hpp"

/// Changes to the statements that give a scheduler more freedom.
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

/// One way to cut the statements of a region.
struct Splitting {
  /// Each has one case.
  std::vector<Portion> portions;
  /// One for each portion, or none at all if nothing is folded.
  std::vector<Frame> frames;
};

/// The ways to cut at the mirrors of the long dependences, the simplest first; none if there are
/// no such dependences.
///
/// A dependence has a mirror if the places that its two ends write add up to about the same f: so
/// for `a[i] = a[n - i]`, and for the wrap-around of a periodic stencil. Cut at `2i <= f`, it runs
/// from one half to the other (Griebl and others, 2000). If the upper half is also folded back, as
/// `f - i`, it becomes short (Bondhugula and others, 2014).
std::vector<Splitting> splittingsOf(const Region& region, const Dependences& dependences);

/// Gives the first and last few iterations of an innermost loop portions of their own, where
/// subscripts wrap around or are clamped there. What is left has plain subscripts, and can become
/// vector code. The order stays as it is.
///
///     for j in 0 .. n-1                 for j in 0 .. n-2
///       b[j] = a[(j + 1) % n]    =>       b[j] = a[j + 1]
///                                       b[n - 1] = a[0]
Mapping withBordersPeeled(const Region& region, Mapping mapping);

} // namespace polyloom
