#include "schedule/row_search.hpp"

namespace polyloom {
namespace {

/// The variables that come first, and so are minimised first.
enum Objective : std::uint8_t {
  RayBound,
  VertexBound,
  Size,
  Reversals,
  Innerness,
  ObjectiveCount,
};

constexpr int greatestCoefficient = 16;
constexpr int greatestShift = 64;
/// Above any distance at a vertex that is worth telling from another.
constexpr int anyDistance = 1 << 24;
/// The simplex tableau grows with the square of this, and the time faster.
constexpr int mostVariables = 400;

} // namespace

RowSearch::RowSearch(ScheduleState& state, const Group& group, bool mayReverse, Budget& budget)
    : state_(state), group_(group), budget_(budget), parts_(mayReverse ? 2 : 1) {
  int variables = ObjectiveCount;
  for (const int s : group.statements) {
    firstCoefficient_[s] = variables;
    variables += parts_ * state.region.statements[s].depth();
  }
  for (const int s : group.statements) shift_[s] = variables++;
  if (variables > mostVariables) throw OutOfBudget();
  legal_ = Lexmin(variables);

  for (const Witness& witness : witnesses(group.edges)) {
    legal_.addInequality(distance(witness, 1));
    const Int& weight = witness.generator->weight;
    Lexmin::Terms slack = distance(witness, -1);
    slack.push_back(weight.isZero() ? Lexmin::Term{RayBound, 1}
                                    : Lexmin::Term{VertexBound, weight});
    legal_.addInequality(slack);
  }
  addObjectives();
}

std::optional<FoundRow> RowSearch::next(const Trial& trial, Distance greatest) {
  std::vector<int> advancing = group_.statements;
  const int dimsLeft = trial.dimsLeft();
  std::erase_if(advancing, [&](int s) { return trial.of(s).dimsLeft() < dimsLeft; });

  Lexmin problem = problemFor(trial, advancing);
  Lexmin bounded = problem;
  bounded.addInequality({{RayBound, -1}});
  if (greatest == Distance::Zero) bounded.addInequality({{VertexBound, -1}});
  std::optional<Vector> point = independentPoint(std::move(bounded), trial, advancing);
  if (!point && greatest == Distance::Unbounded) {
    // Beside a distance that grows with the parameters, a constant must not decide.
    problem.addInequality({{VertexBound, 1}}, -anyDistance);
    problem.addInequality({{RayBound, 1}}, -1);
    point = independentPoint(std::move(problem), trial, advancing);
  }
  if (!point) return std::nullopt;

  FoundRow row;
  for (const int s : group_.statements) row.values[s] = rowOf(s, *point);
  if ((*point)[RayBound].isZero())
    row.distance = (*point)[VertexBound].isZero() ? Distance::Zero : Distance::Bounded;
  return row;
}

/// Inner counters come first, so that the outer ones are the last to be given up.
int RowSearch::forward(int statement, int counter) const {
  const int depth = state_.region.statements[statement].depth();
  return firstCoefficient_.at(statement) + parts_ * (depth - counter) - 1;
}

int RowSearch::backward(int statement, int counter) const {
  return forward(statement, counter) - 1;
}

/// `factor` times the absolute value of a coefficient, at a least point.
Lexmin::Terms RowSearch::magnitude(int statement, int counter, const Int& factor) const {
  Lexmin::Terms terms{{forward(statement, counter), factor}};
  if (parts_ == 2) terms.push_back({backward(statement, counter), factor});
  return terms;
}

/// `sign · c·step`.
Lexmin::Terms RowSearch::slope(int statement, const Vector& step, int sign) const {
  Lexmin::Terms terms;
  for (int c = 0; c < count(step); ++c) {
    if (step[c].isZero()) continue;
    const Int factor = step[c] * (sign * state_.region.statements[statement].counters[c].direction);
    terms.push_back({forward(statement, c), factor});
    if (parts_ == 2) terms.push_back({backward(statement, c), -factor});
  }
  return terms;
}

Lexmin::Terms RowSearch::distance(const Witness& witness, int sign) const {
  const Generator& generator = *witness.generator;
  Lexmin::Terms terms = slope(witness.target, generator.target, sign);
  append(terms, slope(witness.source, generator.source, -sign));
  if (witness.source != witness.target && !generator.weight.isZero()) {
    terms.push_back({shift_.at(witness.target), generator.weight * sign});
    terms.push_back({shift_.at(witness.source), generator.weight * -sign});
  }
  return terms;
}

Affine RowSearch::rowOf(int statement, const Vector& point) const {
  const std::vector<Counter>& counters = state_.region.statements[statement].counters;
  Affine row(point[shift_.at(statement)]);
  for (int c = 0; c < count(counters); ++c) {
    const Int against = parts_ == 2 ? point[backward(statement, c)] : Int();
    row.set(state_.region.parameterCount() + c,
            (point[forward(statement, c)] - against) * counters[c].direction);
  }
  return row;
}

/// Each one once: the dependences between two statements share most of their generators.
std::vector<RowSearch::Witness> RowSearch::witnesses(const std::vector<int>& edges) {
  std::vector<Witness> result;
  for (const int e : edges) {
    const Edge& edge = state_.graph.edge(e);
    const Outline& outline = state_.graph.outline(e, budget_);
    budget_.spend(4 * std::ssize(outline));
    for (const Generator& generator : outline)
      result.push_back({edge.source, edge.target, &generator});
  }
  const auto key = [](const Witness& w) { return std::tie(w.source, w.target, *w.generator); };
  std::ranges::sort(result, {}, key);
  result.erase(std::ranges::unique(result, {}, key).begin(), result.end());
  return result;
}

void RowSearch::addObjectives() {
  Lexmin::Terms size{{Size, 1}};
  Lexmin::Terms reversals{{Reversals, 1}};
  Lexmin::Terms innerness{{Innerness, 1}};
  for (const int s : group_.statements) {
    for (int c = 0; c < state_.region.statements[s].depth(); ++c) {
      legal_.addInequality(magnitude(s, c, -1), greatestCoefficient);
      append(size, magnitude(s, c, -1));
      append(innerness, magnitude(s, c, -c));
      if (parts_ == 2) reversals.push_back({backward(s, c), -1});
    }
    legal_.addInequality({{shift_.at(s), -1}}, greatestShift);
  }
  for (const Lexmin::Terms& objective : {size, reversals, innerness})
    legal_.addInequality(objective);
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
        append(used, magnitude(s, c, 1));
    problem.addInequality(used, -1);
  }
  std::vector<int> tied = group_.edges;
  std::erase_if(tied, [&](int e) { return !trial.isTied(state_.graph.edge(e)); });
  for (const Witness& witness : witnesses(tied)) problem.addInequality(distance(witness, -1));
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
      advancing, [&](int s) { return trial.of(s).determines(rowOf(s, *point)); });
  if (stuck == advancing.end()) return point;

  std::multimap<Vector, Lexmin> branches;
  for (const Vector& direction : trial.of(*stuck).freeDirections()) {
    for (const int sign : {1, -1}) {
      budget_.spend(std::ssize(*point) * std::ssize(*point) / 16);
      Lexmin branch = problem;
      branch.addInequality(slope(*stuck, direction, sign), -1);
      if (std::optional<Vector> least = branch.solve(budget_))
        branches.emplace(std::move(*least), std::move(branch));
    }
    problem.addEquality(slope(*stuck, direction, 1));
  }
  for (auto& [least, branch] : branches)
    if (auto found = independentPoint(std::move(branch), trial, advancing)) return found;
  return std::nullopt;
}

} // namespace polyloom
