#pragma once

#include "arith/matrix.hpp"
#include "model/mapping.hpp"

namespace polyloom {

/// A statement's mapping as an invertible matrix T, and the target loops that T leaves out.
/// Columns are the counters, the parameters and the constant.
struct SpaceTime {
  /// A row for each independent target loop, then the identity for the parameters and the constant.
  RationalMatrix matrix;
  RationalMatrix inverse;
  /// For each target loop, whether it is linearly independent of the outer ones.
  std::vector<bool> isIndependent;
  /// For each dependent loop, the one row that gives it in terms of the rows of T.
  std::vector<RationalMatrix> combinations;
};

/// `map` must have full rank.
SpaceTime spaceTimeOf(const StatementMap& map, int parameters, int depth);
/// Every quality is Unknown.
StatementMap mapOf(const SpaceTime& spaceTime, int parameters);

/// Adds the rows of the identity that `matrix` lacks to have `width` rows.
RationalMatrix madeSquare(RationalMatrix matrix, int width);
/// The numbers of `row` in the order of T's columns.
Vector columnsOf(const Affine& row, int parameters, int depth);
/// Adds the innermost target loop `row / denominator`.
void appendRow(StatementMap& map, const Affine& row, const Int& denominator, Quality quality);

} // namespace polyloom
