#pragma once

#include "sets/quasi.hpp"
#include "support/error.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace polyloom {

/// The size of a loop's tiles, where it is chosen when the program runs. Each tile starts at its
/// origin, where the one before it ended.
struct TileSize {
  /// This multiple of the size b that the user gives;
  int ratio = 0;
  /// or else a size in this range that gives every thread its share.
  int least = 0;
  int most = 0;
  /// Only after `withTileParameters`: the parameter that is the origin, and the size.
  int origin = -1;
  Affine extent;

  [[nodiscard]] bool isSet() const { return ratio > 0 || most > 0; }
};

/// A node of a schedule tree. It orders the statement instances that reach it. Statements are
/// indices into the region's list, and expressions are over the parameters and then the counters,
/// then b, and then the origins of the loops around that have a TileSize.
///
/// A node has no child, one child, or any number of Parts. Instances that reach a node without
/// children run in their original order.
struct Node {
  enum class Kind : std::uint8_t {
    /// The top of the tree.
    Root,
    /// Runs its instances in the order of `values`.
    Loop,
    /// Sibling Parts run one after another. An instance goes to the first whose `members` hold it.
    Part,
    /// Evaluates `expression` of `statement` ahead, into a buffer `name` indexed by `loops`.
    Pack,
    /// Keeps the element `expression` that `statement` updates in a block `name` indexed by
    /// `loops`, which is loaded on entry and stored on exit.
    Hold,
    /// Gives the tiles in which each of `loops` has its whole range a version of their own.
    Full,
    /// Has the instances that write the element `expression` of `statement` save it in a buffer
    /// `name`, for those that read it: see deps/pivots.hpp.
    Save,
  };

  /// How a Loop runs.
  enum class Mode : std::uint8_t {
    Serial,
    /// On threads. Directly nested Parallel loops share one team.
    Parallel,
    /// In vector lanes.
    Vector,
    /// In order, and unrolled by the compiler where it has a constant length.
    Unrolled,
    /// On threads, each iteration keeping behind the one before it in the Loop that is its child.
    Pipelined,
    /// On threads. The updates that it carries dependences through are logged, and each iteration
    /// makes its own once those before it have.
    Ordered,
  };

  Kind kind = Kind::Root;
  /// Of a Loop, unique among the loops around and within it; or of a buffer.
  std::string name;
  Mode mode = Mode::Serial;
  /// A Loop that runs over its whole tile, on padding where the domain ends. Only below a Hold.
  bool isPadded = false;
  /// How many consecutive iterations of a Serial loop go through the loops below it together.
  int jam = 1;
  /// If it is set, an iteration of the Loop has this many consecutive values.
  TileSize size;
  std::map<int, Quasi> values;
  std::map<int, Conjunction> members;
  int statement = -1;
  /// As `describe` writes it. White space does not count.
  std::string expression;
  /// Names of loops below this node.
  std::vector<std::string> loops;
  /// What the node is for, in a few words. It becomes a comment in the generated code.
  std::string note;
  /// Where it was read, for messages.
  Location location;
  std::vector<Node> children;
};

/// Calls `change(statement, value)` for each value and each constraint of `node` and those below
/// it.
template <class Change>
void changeValues(Node& node, const Change& change) {
  for (auto& [s, value] : node.values) change(s, value);
  for (auto& [s, condition] : node.members)
    for (Constraint& constraint : condition) change(s, constraint.value);
  for (Node& child : node.children) changeValues(child, change);
}

/// A greater b counts as this.
inline constexpr int largestTileSize = 1'000'000;

/// Everything that is decided about one region.
struct Plan {
  /// Leave the region as it was, since nothing is gained.
  bool keepsOriginal = false;
  /// Whether floating-point reductions may be reordered.
  bool reassociate = false;
  /// With fewer operations than this in the region, the original code runs.
  std::int64_t leastWork = 0;
  /// With fewer operations than this in a parallel loop, one thread runs it.
  std::int64_t leastParallelWork = 0;
  /// The width of the vectors to ask the compiler for; 0 leaves it to the compiler.
  int vectorBytes = 0;
  /// What b is unless the user gives it.
  int tileSize = 0;
  Node tree;
};

} // namespace polyloom
