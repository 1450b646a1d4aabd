#pragma once

#include "lower/code.hpp"

#include <optional>

namespace polyloom {

/// The values that the last dimension of some polyhedra takes, given their other dimensions.
struct Range {
  /// Empty where there is no bound.
  Limit lower;
  Limit upper;
  /// Inequalities that hold at all those values; the limits hold no others, unless they have
  /// several lists.
  std::vector<Affine> rows;
  /// Whether some side has no bound that serves all the polyhedra, so that the limits may hold long
  /// gaps between them.
  bool hasGaps = false;
};

/// A range that holds each of `shadows` within `context`. They have no locals, and the context
/// lacks their last dimension. A limit has a list for each shadow if they share no bound; with
/// `isTight`, also if they share just one and each has another.
Range rangeOf(const std::vector<Polyhedron>& shadows, const Polyhedron& context,
              bool isTight = false);

/// The values `offset .. offset + extent - 1`.
struct Box {
  Quasi offset;
  /// An upper limit.
  Limit extent;
};

/// A box for the last dimension of `pieces` whose offset depends on their other dimensions. Its
/// extent is the least constant that is found, or else depends on the first `known` dimensions.
std::optional<Box> boxOf(const std::vector<Polyhedron>& pieces, int known);

/// The condition on the other dimensions under which `piece` holds all of `boxes`, which are those
/// of its last dimensions and have one extent each.
Conjunction holdsWhole(const Polyhedron& piece, const std::vector<Box>& boxes);

/// The inequalities of a polyhedron that use `variable`; an equality gives two.
std::vector<Affine> boundsOn(const Polyhedron& polyhedron, int variable);
/// The least or greatest value of `variable` that satisfies `row >= 0`.
Quasi boundFrom(const Affine& row, int variable);

/// `set` with any values for `variables`.
Polyhedron without(const Polyhedron& set, const std::vector<int>& variables);

/// The points of `domain`, as the parameters followed by `values`.
Polyhedron imageOf(const Polyhedron& domain, int parameters, const std::vector<Quasi>& values);

} // namespace polyloom
