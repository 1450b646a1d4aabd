#pragma once

#include "model/mapping.hpp"
#include "model/program.hpp"

#include <map>

namespace polyloom {

/// A named step. Loops are called by their counters, and keep their names when they move.
struct LoopEdit {
  enum class Kind : std::uint8_t {
    /// Swaps `loop` and `other`, which must be perfectly nested.
    Interchange,
    /// Adds `factor` times `other`, which is around it or perfectly nested in it, to `loop`.
    Skew,
    Reverse,
    /// Runs the iterations of `loop` later by `offset` and `parameterOffsets`.
    Shift,
    /// Joins each `loop` with a loop `other` that directly follows it. Both names then apply.
    Fuse,
    /// Gives each statement and loop in the body of `loop` a copy of it.
    Distribute,
  };

  Kind kind = Kind::Reverse;
  std::string loop;
  std::string other;
  Int factor = 1;
  Int offset;
  std::map<std::string, Int> parameterOffsets;
  /// Numbers of statements. If there are any, only loops around one of them change, and Shift
  /// moves these statements alone.
  std::vector<int> statements;
  Location location;
};

/// Each region's original order after `edits`, each of which applies wherever it fits. Throws an
/// Error for one that fits nowhere. The result need not be legal.
std::vector<Mapping> editedOrder(const Program& program, const std::vector<LoopEdit>& edits);

} // namespace polyloom
