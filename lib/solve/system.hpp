#pragma once

#include "arith/affine.hpp"

#include <vector>

namespace polyloom {

/// Constraints on integer variables: each equality is `= 0`, each inequality `>= 0`.
struct System {
  std::vector<Affine> equalities;
  std::vector<Affine> inequalities;

  /// A system without solutions.
  static System contradiction() { return {{}, {Affine(-1)}}; }

  /// One more than the last variable that occurs.
  [[nodiscard]] int width() const;
  [[nodiscard]] bool uses(int v) const;
  void substitute(int v, const Affine& value);
  [[nodiscard]] System renumbered(const std::vector<int>& where) const;

  /// Divides each constraint by its content, keeps the tightest of parallel ones, and joins
  /// opposite ones into equalities. False, leaving `contradiction()`, if that finds one.
  bool normalize();

  friend bool operator==(const System&, const System&) = default;
  friend std::strong_ordering operator<=>(const System&, const System&) = default;
};

} // namespace polyloom
