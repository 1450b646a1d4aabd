#pragma once

#include "colours.hpp"

namespace polyloom::view {

struct Look {
  Colouring colouring = Colouring::Statement;
  /// The step to mark, from 1; or 0.
  int step = 0;
  /// Whether to add what only the page's script shows or uses.
  bool isInteractive = false;
  /// Whether an SVG picture lists the target code too. A page always does.
  bool showsTarget = false;
};

struct Panel {
  std::string caption;
  Drawing drawing;
};

/// The figure in the loops of the source and, if there is a mapping, in those of the target.
std::vector<Panel> panelsOf(const Scene& scene, const Figure& figure, const Look& look);

/// Says what the arrows and outlines of the scene mean.
Drawing shapeKey(const Scene& scene);

/// Such as `n = 8, m = 8. Loop k is cut to its first value.`, sentence by sentence.
std::vector<std::string> remarksOn(const Scene& scene);

} // namespace polyloom::view
