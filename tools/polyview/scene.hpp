#pragma once

#include "model/program.hpp"

#include <map>
#include <string>
#include <vector>

/// What polyview draws of one region, at one small size.
namespace polyloom::view {

/// A point of a space, by the names of its axes.
using Place = std::map<std::string, Int>;

struct Instance {
  int statement = 0;
  /// The parameters, then the counters.
  std::vector<Int> point;
  /// In the loops of the source, and in those of the mapping.
  Place source;
  Place target;
  /// When it would run, from 0, given any number of threads and lanes.
  int step = 0;
  /// From 0, or -1 if there is none.
  int tile = -1;
  int owner = -1;
  /// False if it belongs to its piece only under a condition whose outcome is not known.
  bool isCertain = true;
};

/// A dependence between two instances.
struct Arrow {
  int from = 0;
  int to = 0;
  /// Otherwise it is an anti or output dependence.
  bool isFlow = true;
  /// Whether the order drawn fails to respect it.
  bool isBroken = false;
  /// Whether its value goes to another rank.
  bool isSent = false;
};

struct Axis {
  std::string name;
  std::string label;
};

/// Statements that are drawn on the same axes.
struct Figure {
  /// The first has the most loops, and gives the axes.
  std::vector<int> statements;
  /// At most three of each, outermost first. Without a mapping there are no target axes.
  std::vector<Axis> sourceAxes;
  std::vector<Axis> targetAxes;
  /// The most values of one counter that are drawn.
  int window = 0;
};

struct Scene {
  const Region* region = nullptr;
  std::vector<Int> parameters;
  std::vector<Figure> figures;
  std::vector<Instance> instances;
  std::vector<Arrow> arrows;
  int steps = 0;
  /// How the picture departs from the program.
  std::vector<std::string> notes;
  /// Why the order is not legal; empty if it is.
  std::string fault;

  /// The region's lines, the number of the first, and the code that replaces them.
  std::string source;
  int firstLine = 0;
  std::string code;
  /// For each statement, its mapping as text; or none.
  std::vector<std::string> mappings;
};

} // namespace polyloom::view
