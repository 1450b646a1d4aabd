#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// The shape of the code to write: its loops have no bounds yet, and its statements no guards.
/// The variable of a loop is the number of parameters and of loops around it.
struct Outline {
  enum class Kind : std::uint8_t {
    /// Declares `buffers`, then runs the children.
    Sequence,
    Loop,
    /// Writes its first child for when `condition` holds, and its last, which is always right, for
    /// when it does not.
    Versions,
    /// Runs its first child if the body of `action` is true, and otherwise its second.
    Test,
    /// Runs `action` at the points of `domain`, which is over the parameters and the loops around.
    Leaf,
  };

  Kind kind = Kind::Sequence;
  std::string note;
  std::vector<int> buffers;
  LoopTraits loop;
  Conjunction condition;
  Polyhedron domain{0};
  Action action;
  std::vector<Outline> children;
  /// Whether the children of a Sequence are the pieces of one statement, and so never run together.
  bool isOneStatement = false;

  static Outline leaf(Polyhedron domain, Action action) {
    return {.kind = Kind::Leaf, .domain = std::move(domain), .action = std::move(action)};
  }
  static Outline around(Outline outer, Outline child) {
    outer.children.push_back(std::move(child));
    return outer;
  }
  /// Serial loops with these names around `child`.
  static Outline nest(const std::vector<std::string>& names, Outline child) {
    for (int l = count(names) - 1; l >= 0; --l)
      child = around({.kind = Kind::Loop, .loop = {names[l]}}, std::move(child));
    return child;
  }
};

} // namespace polyloom
