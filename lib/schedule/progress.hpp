#pragma once

#include "arith/matrix.hpp"
#include "model/program.hpp"

namespace polyloom {

/// How far the rows of a statement so far tell its instances apart. All expressions are over the
/// parameters and then the statement's counters.
class Progress {
public:
  Progress(int parameters, int depth);

  void add(const Affine& row);
  /// Takes what the equalities of `domain` fix as told apart.
  void addEqualities(const Set& domain);

  /// A basis of the steps of the counters that no row sees.
  [[nodiscard]] const Matrix& freeDirections() const { return free_; }
  [[nodiscard]] int dimsLeft() const { return count(free_); }
  /// The number of outer counters whose values follow from the rows.
  [[nodiscard]] int determinedDepth() const;
  /// Whether the value of `form` follows from the rows.
  [[nodiscard]] bool determines(const Affine& form) const;
  /// How many independent values `forms` still take.
  [[nodiscard]] int rankLeft(const std::vector<Affine>& forms) const;

private:
  [[nodiscard]] Vector slopes(const Affine& form) const;

  int parameters_;
  int depth_;
  Matrix rows_;
  Matrix free_;
};

} // namespace polyloom
