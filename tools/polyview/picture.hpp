#pragma once

#include "markup.hpp"
#include "scene.hpp"

#include <array>

/// From a scene to its picture.
namespace polyloom::view {

/// What the colour of a dot stands for.
enum class Colouring : std::uint8_t { Statement, Tile, Owner, Step };
inline constexpr std::array<std::string_view, 4> colouringNames = {"statement", "tile", "owner",
                                                                   "step"};

/// Neighbours in this list are easy to tell apart. It repeats, and is grey below 0.
std::string distinctColour(int index);
std::string colourOf(const Scene& scene, const Instance& instance, Colouring colouring);
/// Whether it tells any instances of the scene apart.
bool isTelling(const Scene& scene, Colouring colouring);

/// One line or more that says what the colours mean.
Drawing colourKey(const Scene& scene, Colouring colouring);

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

// The whole output, for the scenes of the source file `path`. It refers to no other file.

std::string htmlPage(const std::string& path, const std::vector<Scene>& scenes, const Look& look);
std::string svgPicture(const std::string& path, const std::vector<Scene>& scenes, const Look& look);

} // namespace polyloom::view
