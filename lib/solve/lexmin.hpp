#pragma once

#include "arith/matrix.hpp"
#include "support/budget.hpp"

#include <optional>
#include <vector>

namespace polyloom {

/// The lexicographically least point, in non-negative integers, of a growing list of constraints:
/// the lexicographic dual simplex method with Gomory's cuts. Solving again after more constraints
/// goes on from the last point, and a copy goes on independently.
class Lexmin {
public:
  struct Term {
    int variable = 0;
    Int coefficient;
  };
  /// A variable may occur more than once.
  using Terms = std::vector<Term>;

  explicit Lexmin(int variables);

  /// Adds `constant + Σ terms >= 0`.
  void addInequality(const Terms& terms, const Int& constant = 0);
  /// Adds `constant + Σ terms = 0`.
  void addEquality(const Terms& terms, const Int& constant = 0);

  /// Nothing if there is no point. Throws `OutOfBudget`, as it must for some unbounded problems
  /// that have rational points only.
  std::optional<Vector> solve(Budget& budget);

private:
  /// `numerators / denominator`, with a positive denominator.
  struct Column {
    Vector numerators;
    Int denominator = 1;
  };
  /// An integer quantity that must not be negative: its value at `point_` and its slope along each
  /// of `edges_`, each over that column's denominator.
  struct Row {
    Int value;
    Vector slopes;
  };
  /// The terms from `first` up to `last` of `terms_`.
  struct Inequality {
    int first = 0;
    int last = 0;
    Int constant;
  };

  [[nodiscard]] Int slope(const Inequality& inequality, const Column& column) const;
  std::optional<Row> violatedInequality(Budget& budget);
  [[nodiscard]] std::optional<Row> cut() const;
  [[nodiscard]] std::optional<int> cheapestEdge(const Row& row) const;
  void pivot(const Row& row, int edge, Budget& budget);

  Terms terms_;
  std::vector<Inequality> inequalities_;
  int nextToCheck_ = 0;
  /// Every solution is `point_` plus a non-negative integer combination of `edges_`. These are
  /// lexicographically positive, so no solution is less than `point_`.
  Column point_;
  std::vector<Column> edges_;
};

} // namespace polyloom
