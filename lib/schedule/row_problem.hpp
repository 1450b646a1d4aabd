#pragma once

#include "schedule/state.hpp"
#include "solve/lexmin.hpp"

namespace polyloom {

/// The unknowns of one row for a group of statements, and the linear forms over them.
///
/// A row is `c·x + k` for each statement. Its distance `d(g)` on a generator g of a dependence is
/// linear in c and k. The least point has the least `Major` and `Minor`, which are the caller's to
/// define; ties go to small coefficients, and then to the source's outer loops. The ends of a local
/// edge share their unknowns.
///
/// All members throw `OutOfBudget`.
class RowProblem {
public:
  /// The variables that come first, and so are minimised first.
  enum Objective : std::uint8_t { Major, Minor, Size, Reversals, Innerness, ObjectiveCount };

  struct Freedom {
    /// Whether a counter may run against its own direction.
    bool mayReverse = false;
    int greatestCoefficient = 16;
    int greatestShift = 64;
  };

  /// A generator of the dependences from one statement to another.
  struct Witness {
    int source = 0;
    int target = 0;
    const Generator* generator = nullptr;
  };

  RowProblem(ScheduleState& state, const Group& group, const Freedom& freedom, Budget& budget);

  /// The problem that has the limits and the objectives from `Size` on, and nothing else.
  [[nodiscard]] Lexmin unconstrained() const;
  /// Each one once: the dependences between two statements share most of their generators.
  std::vector<Witness> witnesses(const std::vector<int>& edges);
  /// Takes from the budget what copying the simplex tableau costs.
  void chargeForCopy();

  /// `sign · d(g)`.
  [[nodiscard]] Lexmin::Terms distance(const Witness& witness, int sign) const;
  /// `sign · c·step`.
  [[nodiscard]] Lexmin::Terms slope(int statement, const Vector& step, int sign) const;
  /// `factor` times the absolute value of a coefficient, at a least point.
  [[nodiscard]] Lexmin::Terms magnitude(int statement, int counter, const Int& factor) const;

  [[nodiscard]] Affine valueAt(int statement, const Vector& point) const;
  [[nodiscard]] Row rowAt(const Vector& point) const;

private:
  struct Unknowns {
    int firstCoefficient = 0;
    int shift = 0;
  };

  [[nodiscard]] int forward(int statement, int counter) const;
  [[nodiscard]] int backward(int statement, int counter) const;
  [[nodiscard]] int parts() const { return freedom_.mayReverse ? 2 : 1; }

  ScheduleState& state_;
  Freedom freedom_;
  Budget& budget_;
  std::map<int, Unknowns> unknowns_;
  /// One statement for each set of unknowns.
  std::vector<int> leaders_;
  int variables_ = ObjectiveCount;
};

} // namespace polyloom
