#pragma once

#include "arith/affine.hpp"
#include "support/ranges.hpp"

#include <string>
#include <vector>

namespace polyloom {

/// A quasi-affine expression: `affine + Σ factor · floor(numerator / divisor)`.
struct Quasi {
  struct Floor;

  Affine affine;
  std::vector<Floor> floors;

  Quasi();
  Quasi(Affine value); // NOLINT(google-explicit-constructor): every affine expression is one

  [[nodiscard]] bool isAffine() const;
  [[nodiscard]] bool isConstant() const;
  [[nodiscard]] bool uses(int v) const;
  /// One more than the last variable that occurs.
  [[nodiscard]] int size() const;
  /// With those in the numerators.
  [[nodiscard]] int floorCount() const;
  [[nodiscard]] Quasi renumbered(const std::vector<int>& where) const;
  [[nodiscard]] Quasi composed(const std::vector<Quasi>& values) const;
  [[nodiscard]] Int at(const std::vector<Int>& point) const;
  /// In isl's notation, such as `i - 32*floor((i + j)/32)`.
  [[nodiscard]] std::string str(const std::vector<std::string>& names) const;
};

struct Quasi::Floor {
  Int factor;
  Quasi numerator;
  Int divisor; ///< above 1
};

bool operator==(const Quasi& a, const Quasi& b);
Quasi operator+(Quasi a, const Quasi& b);
Quasi operator-(Quasi a, const Quasi& b);
Quasi operator+(Quasi a, const Int& b);
Quasi operator-(Quasi a, const Int& b);
Quasi operator*(const Int& factor, Quasi a);
Quasi operator-(Quasi a);
/// `divisor` must be positive.
Quasi floorDiv(const Quasi& numerator, const Int& divisor);
Quasi floorMod(const Quasi& numerator, const Int& divisor);

/// The variables `first`, `first + 1`, ..., `length` in all.
template <class Form = Quasi>
std::vector<Form> variablesFrom(int first, int length) {
  return listOf(consecutive(first, length), [](int v) { return Form(Affine::variable(v)); });
}

/// `value >= 0`, or `value = 0`.
struct Constraint {
  Quasi value;
  bool isEquality = false;
  friend bool operator==(const Constraint&, const Constraint&) = default;
};

/// Constraints that all hold. None at all is true.
using Conjunction = std::vector<Constraint>;

/// Variable v becomes variable `where[v]`.
Conjunction renumbered(Conjunction condition, const std::vector<int>& where);

/// The disjoint conjunctions whose union is the complement of `condition`.
std::vector<Conjunction> negated(const Conjunction& condition);

} // namespace polyloom
