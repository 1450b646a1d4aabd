#include "schedule/time_search.hpp"

#include "solve/generators.hpp"

namespace polyloom {
namespace {

constexpr int latency = RowProblem::Major;
/// The offset that makes the time of the first step 0.
constexpr int start = RowProblem::Minor;
constexpr RowProblem::Freedom freedom{
    .mayReverse = true, .greatestCoefficient = 1 << 10, .greatestShift = 1 << 16};

/// The shape that `piece` tends to when it is scaled down by the sizes, which are all equal and
/// large: every parameter is 1, and so is every large constant.
System limitShape(const Polyhedron& piece, int parameters) {
  std::vector<Affine> values(parameters, Affine(1));
  append(values, variablesFrom<Affine>(0, piece.dims() - parameters));
  const auto scale = [&](Affine& row) {
    row.setConstant(abs(row.constant()) > greatestSmallBound ? row.constant().sign() : 0);
    row = row.composed(values);
  };
  System shape = piece.shadow().system();
  std::ranges::for_each(shape.equalities, scale);
  std::ranges::for_each(shape.inequalities, scale);
  return shape;
}

} // namespace

TimeSearch::TimeSearch(ScheduleState& state, const Group& group, Budget& budget)
    : state_(state), group_(group), budget_(budget), unknowns_(state, group, freedom, budget),
      problem_(unknowns_.unconstrained()) {
  for (const RowProblem::Witness& witness : unknowns_.witnesses(group.edges))
    problem_.addInequality(unknowns_.distance(witness, 1));
  for (const int s : group.statements) addLatency(s);
  tryToCarry({});
}

void TimeSearch::requireOneHyperplane() {
  const int first = group_.statements.front();
  for (const Vector& step : identityMatrix(state_.region.statements[first].depth())) {
    for (const int s : group_.statements) {
      Lexmin::Terms difference = unknowns_.slope(s, step, 1);
      append(difference, unknowns_.slope(first, step, -1));
      problem_.addEquality(difference);
    }
  }
}

// A function is positive on all pairs if it is on the vertices, and is not negative on the rays.
bool TimeSearch::tryToCarry(const std::vector<int>& edges) {
  Lexmin narrowed = problem_;
  if (!point_.empty()) unknowns_.chargeForCopy();
  for (const RowProblem::Witness& witness : unknowns_.witnesses(edges))
    narrowed.addInequality(unknowns_.distance(witness, 1), -witness.generator->weight.sign());
  std::optional<Vector> point = narrowed.solve(budget_);
  if (!point) return false;
  problem_ = std::move(narrowed);
  point_ = std::move(*point);
  return true;
}

/// `0 <= c·v + start <= latency` on each vertex v of the limit shape.
void TimeSearch::addLatency(int statement) {
  const Statement& placed = state_.region.statements[statement];
  for (const Polyhedron& piece : placed.domain.pieces()) {
    const std::optional<Generators> corners =
        generatorsOf(limitShape(piece, state_.region.parameterCount()), placed.depth());
    if (!corners) throw OutOfBudget();
    for (const Generators::Vertex& corner : corners->vertices) {
      Lexmin::Terms sinceFirst = unknowns_.slope(statement, corner.numerators, 1);
      sinceFirst.push_back({start, corner.denominator});
      problem_.addInequality(sinceFirst);
      Lexmin::Terms untilLast = unknowns_.slope(statement, corner.numerators, -1);
      append(untilLast, {{start, -corner.denominator}, {latency, corner.denominator}});
      problem_.addInequality(untilLast);
    }
  }
}

} // namespace polyloom
