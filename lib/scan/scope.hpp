#pragma once

#include "deps/steps.hpp"
#include "scan/outline.hpp"
#include "scan/placement.hpp"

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
};

/// A buffer that stands for a temporary.
struct Stored {
  const Temporary* temporary = nullptr;
  int memory = 0;
  /// What each dimension of the buffer follows: a counter of the temporary, or then a subscript.
  std::vector<int> coordinates;
  std::vector<Quasi> offsets;
};

/// Some instances below a step, and the loops between the step and them.
struct Reached {
  const Piece* piece = nullptr;
  std::vector<const Node*> loops;
};

std::vector<Reached> piecesBelow(const Step& step);

/// The items at `places`, in that order.
template <class Value>
std::vector<Value> picked(const std::vector<Value>& items, const std::vector<int>& places) {
  std::vector<Value> result;
  result.reserve(places.size());
  for (const int place : places) result.push_back(items[place]);
  return result;
}

/// What is in force at one step of a proved tree.
struct Scope {
  const Region* region = nullptr;
  Kernel* kernel = nullptr;
  std::vector<const Step*> loops;
  std::vector<Staged> staged;
  std::vector<Stored> stored;

  [[nodiscard]] int parameters() const { return region->parameterCount(); }
  /// The values that the loops around have for `statement`.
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
