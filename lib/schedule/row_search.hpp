#pragma once

#include "schedule/row_problem.hpp"

namespace polyloom {

/// How far apart a row puts the two ends of the dependences.
enum class Distance : std::uint8_t { Zero, Bounded, Unbounded };

struct FoundRow {
  Row values;
  Distance distance = Distance::Unbounded;
};

/// The integer program for the rows of one permutable band (Bondhugula and others, 2008).
///
/// A row is legal if its distance `d(g)` is not negative on any generator g of any dependence. With
/// `u >= d(ray)` and `w >= d(vertex)`, the least (u, w) is the row that keeps dependent instances
/// closest; (0, 0) is a parallel loop.
///
/// All members throw `OutOfBudget`.
class RowSearch {
public:
  /// What may run backwards along a row.
  enum class Backwards : std::uint8_t {
    Nothing,
    /// A counter, against its own direction.
    Counters,
    /// A dependence. u and w then bound the distance on both sides.
    Dependences,
  };

  RowSearch(ScheduleState& state, const Group& group, Backwards backwards, Budget& budget);

  /// The best row that is independent of those in `trial`, for each of the statements that have the
  /// most loops left. Nothing if its distances would exceed `greatest`.
  std::optional<FoundRow> next(const Trial& trial, Distance greatest);

private:
  [[nodiscard]] Lexmin problemFor(const Trial& trial, const std::vector<int>& advancing);
  std::optional<Vector> independentPoint(Lexmin problem, const Trial& trial,
                                         const std::vector<int>& advancing);

  ScheduleState& state_;
  const Group& group_;
  Budget& budget_;
  RowProblem unknowns_;
  Lexmin legal_;
};

} // namespace polyloom
