#pragma once

#include "sets/polyhedron.hpp"
#include "support/budget.hpp"

#include <vector>

namespace polyloom {

/// A union of polyhedra, which may overlap. A relation is a set over the parameters, then the
/// source's dimensions, then the target's. Operations that take a budget throw `OutOfBudget`.
class Set {
public:
  /// The empty set.
  explicit Set(int dims = 0) : dims_(dims) {}
  Set(Polyhedron piece); // NOLINT(google-explicit-constructor): a polyhedron is a set

  [[nodiscard]] int dims() const { return dims_; }
  [[nodiscard]] const std::vector<Polyhedron>& pieces() const { return pieces_; }

  /// Adds `piece`, simplified, unless it is proved empty.
  void add(Polyhedron piece);
  /// Adds `piece` as it is.
  void addUnchecked(Polyhedron piece) { pieces_.push_back(std::move(piece)); }
  void unite(const Set& other);

  [[nodiscard]] Set where(const Conjunction& condition) const;
  /// `other` may have fewer dimensions, and then constrains the first ones.
  [[nodiscard]] Set intersected(const Set& other) const;
  /// The exact difference. `other` may have fewer dimensions.
  [[nodiscard]] Set minus(const Set& other, Budget& budget) const;
  /// As for `Polyhedron`.
  [[nodiscard]] Set moved(int dims, const std::vector<int>& where) const;
  [[nodiscard]] Set extended(int dims) const;
  [[nodiscard]] Set projected(int dims) const;

  /// True only if there is no integer point.
  [[nodiscard]] bool isIntegerEmpty() const;
  [[nodiscard]] bool isSubsetOf(const Set& other, Budget& budget) const;
  /// The same points in pieces that do not overlap.
  [[nodiscard]] Set disjoint(Budget& budget) const;
  /// The same points without redundant constraints, and with two pieces joined wherever their
  /// own constraints describe the union. Keeps disjoint pieces disjoint.
  [[nodiscard]] Set coalesced() const;

private:
  int dims_;
  std::vector<Polyhedron> pieces_;
};

/// Conjunctions over the dimensions alone whose union is `polyhedron`: each local becomes a floor.
/// They may overlap.
std::vector<Conjunction> quantifierFree(const Polyhedron& polyhedron, Budget& budget);

/// The constraints of the pieces' shadows that hold on all of them.
Polyhedron simpleHull(const std::vector<Polyhedron>& pieces);

} // namespace polyloom
