#pragma once

#include "deps/pivots.hpp"
#include "deps/steps.hpp"
#include "lower/outline.hpp"
#include "lower/placement.hpp"

namespace polyloom {

/// A buffer that stands for an expression of one statement, below a Pack or Hold.
struct Staged {
  const Step* step = nullptr;
  int memory = 0;
  /// The number of loops around the step.
  int depth = 0;
  /// The named loops, over the statement's variables.
  std::vector<Quasi> values;
  /// Over the parameters, the loops around the step and the named loops.
  std::vector<Quasi> offsets;
  /// Those lists are in the order of copying. This has the place in them of each dimension.
  std::vector<int> layout;
  /// Of the scalar for a part of a fold that NaN restarts: the memory that records a NaN.
  int restart = -1;
};

/// A buffer that stands for a temporary.
struct Stored {
  const Temporary* temporary = nullptr;
  int memory = 0;
  /// What each dimension of the buffer follows: a counter of the temporary, or then a subscript.
  std::vector<int> coordinates;
  std::vector<Quasi> offsets;
};

/// A buffer for what the pivots of an element find and leave there, below a Save.
struct Saved {
  enum class Side : std::uint8_t { Before, After, Pivot, Mixed };

  const Step* step = nullptr;
  Pivot pivot;
  int memory = 0;
  /// The first dimension is the side. Each of the others follows one of these counters.
  std::vector<int> counters;
  std::vector<Quasi> offsets;
  /// Where the instances that are being written lie.
  Side side = Side::Mixed;
};

/// Some instances below a step, in whatever tiles of run-time size, and the loops between the step
/// and them.
struct Reached {
  Piece piece;
  std::vector<const Node*> loops;
};

std::vector<Reached> piecesBelow(const Step& step);

/// The items at `places`, in that order.
template <class Value>
std::vector<Value> picked(const std::vector<Value>& items, const std::vector<int>& places) {
  return listOf(places, [&](int place) { return items[place]; });
}

/// What is in force at one step of a proved tree.
struct StepScope {
  const Region* region = nullptr;
  Kernel* kernel = nullptr;
  /// How many of the parameters are the source's, and how many are those or tile sizes.
  int sourceParameters = 0;
  int sizes = 0;
  std::vector<const Step*> loops;
  std::vector<Staged> staged;
  std::vector<Stored> stored;
  std::vector<Saved> saved;
  bool reassociate = false;
  /// Whether statements that may set `errno` record their place in the original order.
  bool ordersErrors = false;
  /// Whether this is arithmetic on padding, whose exception flags may have to be undone.
  bool isWatched = false;
  /// Whether this is the code that then computes the real elements alone, in plain loops.
  bool isUnpadded = false;

  [[nodiscard]] int parameters() const { return region->parameterCount(); }
  /// The same region, outside all loops.
  [[nodiscard]] StepScope outermost() const { return {region, kernel, sourceParameters, sizes}; }
  /// The values that the loops around have for `statement`. That of a tile of run-time size is its
  /// origin.
  [[nodiscard]] std::vector<Quasi> valuesOf(int statement) const;
  [[nodiscard]] Placement placement(int statement, std::vector<Quasi> values) const;
  /// Adds `buffer` to the kernel and to `sequence`; returns its number as a memory.
  [[nodiscard]] int declare(Buffer buffer, Outline& sequence) const;
  /// A part of the body of `statement`, in terms of the loops and the buffers, as a part of
  /// `action`. Nothing if it depends on more than the loops of `placement`.
  [[nodiscard]] std::optional<Expr> rewritten(const Expr& expr, int statement,
                                              const Placement& placement, Action& action) const;
};

} // namespace polyloom
