#pragma once

#include "schedule/state.hpp"
#include "solve/lexmin.hpp"

namespace polyloom {

/// How far apart a row puts the two ends of the dependences.
enum class Distance : std::uint8_t { Zero, Bounded, Unbounded };

struct FoundRow {
  Row values;
  Distance distance = Distance::Unbounded;
};

/// The integer program for the rows of one permutable band (Bondhugula and others, 2008).
///
/// A row is `c·x + k` for each statement. It is legal if its distance `d(g)` is not negative on any
/// generator g of any dependence, which is linear in c and k. With `u >= d(ray)` and
/// `w >= d(vertex)`, the least (u, w) is the row that keeps dependent instances closest; (0, 0) is
/// a parallel loop. Ties go to small coefficients, and then to the source's outer loops.
///
/// All members throw `OutOfBudget`.
class RowSearch {
public:
  /// Unless `mayReverse`, no counter is run against its own direction.
  RowSearch(ScheduleState& state, const Group& group, bool mayReverse, Budget& budget);

  /// The best legal row that is new to all the statements that have the most left in `trial`.
  std::optional<FoundRow> next(const Trial& trial, Distance greatest);

private:
  /// A generator of the dependences from one statement to another.
  struct Witness {
    int source = 0;
    int target = 0;
    const Generator* generator = nullptr;
  };

  [[nodiscard]] int forward(int statement, int counter) const;
  [[nodiscard]] int backward(int statement, int counter) const;
  [[nodiscard]] Lexmin::Terms magnitude(int statement, int counter, const Int& factor) const;
  [[nodiscard]] Lexmin::Terms slope(int statement, const Vector& step, int sign) const;
  [[nodiscard]] Lexmin::Terms distance(const Witness& witness, int sign) const;
  [[nodiscard]] Affine rowOf(int statement, const Vector& point) const;

  std::vector<Witness> witnesses(const std::vector<int>& edges);
  void addObjectives();
  [[nodiscard]] Lexmin problemFor(const Trial& trial, const std::vector<int>& advancing);
  std::optional<Vector> independentPoint(Lexmin problem, const Trial& trial,
                                         const std::vector<int>& advancing);

  ScheduleState& state_;
  const Group& group_;
  Budget& budget_;
  /// Variables for each coefficient: its forward part, and perhaps its backward part.
  int parts_;
  /// The first variable of each statement's coefficients, and the variable of its shift.
  std::map<int, int> firstCoefficient_;
  std::map<int, int> shift_;
  Lexmin legal_{0};
};

} // namespace polyloom
