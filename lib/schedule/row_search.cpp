#include "schedule/row_search.hpp"

namespace polyloom {
namespace {

constexpr int rayBound = RowProblem::Major;
constexpr int vertexBound = RowProblem::Minor;
/// Above any distance at a vertex that is worth telling from another.
constexpr int anyDistance = 1 << 24;

} // namespace

RowSearch::RowSearch(ScheduleState& state, const Group& group, Backwards backwards, Budget& budget)
    : state_(state), group_(group), budget_(budget),
      unknowns_(state, group, {.mayReverse = backwards == Backwards::Counters}, budget),
      legal_(unknowns_.unconstrained()) {
  for (const RowProblem::Witness& witness : unknowns_.witnesses(group.edges)) {
    const Int& weight = witness.generator->weight;
    const auto bound =
        weight.isZero() ? Lexmin::Term{rayBound, 1} : Lexmin::Term{vertexBound, weight};
    Lexmin::Terms aboveLeast = unknowns_.distance(witness, 1);
    if (backwards == Backwards::Dependences) aboveLeast.push_back(bound);
    legal_.addInequality(aboveLeast);
    Lexmin::Terms belowGreatest = unknowns_.distance(witness, -1);
    belowGreatest.push_back(bound);
    legal_.addInequality(belowGreatest);
  }
}

std::optional<FoundRow> RowSearch::next(const Trial& trial, Distance greatest) {
  std::vector<int> advancing = group_.statements;
  const int dimsLeft = trial.dimsLeft();
  std::erase_if(advancing, [&](int s) { return trial.of(s).dimsLeft() < dimsLeft; });

  Lexmin problem = problemFor(trial, advancing);
  Lexmin bounded = problem;
  bounded.addInequality({{rayBound, -1}});
  if (greatest == Distance::Zero) bounded.addInequality({{vertexBound, -1}});
  std::optional<Vector> point = independentPoint(std::move(bounded), trial, advancing);
  if (!point && greatest == Distance::Unbounded) {
    // The distance grows with the parameters now. Fix its constant part at a high value, so that
    // the size of the coefficients chooses the row.
    problem.addInequality({{vertexBound, 1}}, -anyDistance);
    problem.addInequality({{rayBound, 1}}, -1);
    point = independentPoint(std::move(problem), trial, advancing);
  }
  if (!point) return std::nullopt;

  FoundRow row{unknowns_.rowAt(*point)};
  if ((*point)[rayBound].isZero())
    row.distance = (*point)[vertexBound].isZero() ? Distance::Zero : Distance::Bounded;
  return row;
}

/// A new row must use a counter that moves in some free direction. That is also enough if each free
/// direction moves one counter and none is reversed.
Lexmin RowSearch::problemFor(const Trial& trial, const std::vector<int>& advancing) {
  Lexmin problem = legal_;
  for (const int s : advancing) {
    const Matrix& directions = trial.of(s).freeDirections();
    Lexmin::Terms used;
    for (int c = 0; c < state_.region.statements[s].depth(); ++c)
      if (std::ranges::any_of(directions, [&](const Vector& step) { return !step[c].isZero(); }))
        append(used, unknowns_.magnitude(s, c, 1));
    problem.addInequality(used, -1);
  }
  std::vector<int> tied = group_.edges;
  std::erase_if(tied, [&](int e) { return !trial.isTied(state_.graph.edge(e)); });
  for (const RowProblem::Witness& witness : unknowns_.witnesses(tied))
    problem.addInequality(unknowns_.distance(witness, -1));
  return problem;
}

/// Branches on the first free direction in which a statement's row moves, and on the sign, but only
/// for statements whose row turns out not to be new. The best branch is followed first, and the
/// first point found is taken.
std::optional<Vector> RowSearch::independentPoint(Lexmin problem, const Trial& trial,
                                                  const std::vector<int>& advancing) {
  std::optional<Vector> point = problem.solve(budget_);
  if (!point) return std::nullopt;
  const auto stuck = std::ranges::find_if(
      advancing, [&](int s) { return trial.of(s).determines(unknowns_.valueAt(s, *point)); });
  if (stuck == advancing.end()) return point;

  std::multimap<Vector, Lexmin> branches;
  for (const Vector& direction : trial.of(*stuck).freeDirections()) {
    for (const int sign : {1, -1}) {
      unknowns_.chargeForCopy();
      Lexmin branch = problem;
      branch.addInequality(unknowns_.slope(*stuck, direction, sign), -1);
      if (std::optional<Vector> least = branch.solve(budget_))
        branches.emplace(std::move(*least), std::move(branch));
    }
    problem.addEquality(unknowns_.slope(*stuck, direction, 1));
  }
  for (auto& [least, branch] : branches)
    if (auto found = independentPoint(std::move(branch), trial, advancing)) return found;
  return std::nullopt;
}

} // namespace polyloom
