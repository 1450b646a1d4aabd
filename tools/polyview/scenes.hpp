#pragma once

#include "format/sections.hpp"
#include "scene.hpp"

namespace polyloom::view {

/// What the user asks to see.
struct Selection {
  /// From 1; 0 for all.
  int region = 0;
  /// For `statementsCalled`.
  std::vector<std::string> statements;
  std::map<std::string, Int> sizes;
  int ranks = 0;
  bool assumeLegal = false;
};

/// The statements that have one of `names`, or are pieces of one that has; all if there is no name.
std::vector<int> statementsCalled(const Region& region, const std::vector<std::string>& names);

/// The scenes of the selected regions of `planned`, which is what `stream` decides about `source`
/// and must outlive them.
std::vector<Scene> scenesOf(const Stream& stream, const Analysis& source, const Planned& planned,
                            const Selection& selection);

} // namespace polyloom::view
