#pragma once

#include "model/mapping.hpp"
#include "schedule/graph.hpp"

namespace polyloom {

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

} // namespace polyloom
