#pragma once

#include "sets/quasi.hpp"
#include "solve/system.hpp"

#include <optional>
#include <vector>

namespace polyloom {

/// The integer points x in `dims()` dimensions for which some integers e satisfy the constraints.
/// The existential variables e, its locals, are numbered after the dimensions. They express
/// strides, floors and moduli. Parameters are dimensions like any other, by convention the first.
class Polyhedron {
public:
  /// The whole space.
  explicit Polyhedron(int dims = 0) : dims_(dims) {}
  /// Variables of `system` from `dims` on are locals.
  Polyhedron(int dims, System system);

  [[nodiscard]] int dims() const { return dims_; }
  [[nodiscard]] int locals() const { return locals_; }
  [[nodiscard]] const System& system() const { return system_; }

  /// Returns the number of a new existential variable.
  int addLocal() { return dims_ + locals_++; }
  /// An affine expression equal to `value`, over locals that are added for its floors.
  Affine lower(const Quasi& value);
  /// Adds `value >= 0`.
  void addInequality(const Quasi& value);
  /// Adds `value = 0`.
  void addEquality(const Quasi& value);
  void add(const Conjunction& condition);
  /// `other` may have fewer dimensions, and then constrains the first ones.
  void intersect(const Polyhedron& other);
  /// The same two on a copy.
  [[nodiscard]] Polyhedron where(const Conjunction& condition) const;
  [[nodiscard]] Polyhedron intersected(const Polyhedron& other) const;

  /// The same constraints in a space of `dims` dimensions, where dimension v is `where[v]`.
  /// A dimension whose place is -1 is projected out, exactly, by becoming a local.
  [[nodiscard]] Polyhedron moved(int dims, const std::vector<int>& where) const;
  /// With new, unconstrained dimensions at the end.
  [[nodiscard]] Polyhedron extended(int dims) const;
  /// The exact projection on the first `dims` dimensions.
  [[nodiscard]] Polyhedron projected(int dims) const;
  /// The exact projection that leaves out `length` dimensions from `first` on.
  [[nodiscard]] Polyhedron dropped(int first, int length) const;
  /// A polyhedron without locals that contains this one: its real shadow, tightened.
  [[nodiscard]] Polyhedron shadow() const;

  /// True only if there is no integer point. Out of budget, it says false.
  [[nodiscard]] bool isIntegerEmpty() const;
  /// Whether a dimension from `first` on may lack a bound while the `parameters` stand still.
  [[nodiscard]] bool hasRay(int parameters, int first) const;
  /// Its inequalities, and then two for each equality.
  [[nodiscard]] std::vector<Affine> halfSpaces() const;
  /// Whether `value >= 0` is proved at every point.
  [[nodiscard]] bool implies(const Quasi& value) const;
  [[nodiscard]] bool implies(const Constraint& constraint) const;
  /// Whether `value >= 0` may hold at some point.
  [[nodiscard]] bool allows(const Quasi& value) const;
  /// A point with small coordinates; nothing if there is none or the search runs out of budget.
  [[nodiscard]] std::optional<std::vector<Int>> samplePoint() const;
  /// A constant that `value` never exceeds, if one is found. It need not be reached.
  [[nodiscard]] std::optional<Int> upperBound(const Quasi& value) const;
  [[nodiscard]] std::optional<Int> lowerBound(const Quasi& value) const;

  /// Normalises, and eliminates the locals that can go exactly and cheaply. False if that shows
  /// the polyhedron empty.
  bool simplify();
  /// Also drops the constraints that the others imply.
  void removeRedundant();
  /// Drops the constraints that the others imply within `context`, which may have fewer dimensions.
  [[nodiscard]] Polyhedron gist(const Polyhedron& context) const;

  friend bool operator==(const Polyhedron&, const Polyhedron&) = default;

private:
  int dims_;
  int locals_ = 0;
  System system_;
};

} // namespace polyloom
