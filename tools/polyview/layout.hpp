#pragma once

#include "markup.hpp"
#include "scene.hpp"

namespace polyloom::view {

/// Where the instances of a figure stand in one of its spaces. The last axis runs to the right and
/// the one before it upward. A third gives planes, which are slanted and stacked clear of each
/// other.
struct Layout {
  struct Dot {
    Spot spot;
    int plane = 0;
  };

  /// By instance.
  std::map<int, Dot> dots;
  /// The distance between neighbours on the last axis.
  int spacing = 0;
  bool isLine = false;
  /// The planes and the axes.
  Drawing backdrop;
};

/// An instance without a place on some axis stands before all others there, or after them if its
/// statement comes after the figure's deepest.
Layout layOut(const Scene& scene, const Figure& figure, const std::vector<Axis>& axes,
              Place Instance::* space);

} // namespace polyloom::view
