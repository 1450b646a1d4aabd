#include "schedule/row_problem.hpp"

#include "deps/dependences.hpp"

namespace polyloom {
namespace {

/// The simplex tableau grows with the square of this, and the time faster.
constexpr int mostVariables = 400;
/// What the constraints for one generator take from the budget.
constexpr int generatorCharge = 4;

/// The sets of statements that local edges connect.
std::vector<std::vector<int>> bodiesOf(const DependenceGraph& graph, const Group& group) {
  std::vector<std::pair<int, int>> arcs;
  for (const int e : group.edges) {
    const Edge& edge = graph.edge(e);
    if (edge.isLocal) append(arcs, {{edge.source, edge.target}, {edge.target, edge.source}});
  }
  return componentsAmong(group.statements, std::move(arcs));
}

} // namespace

RowProblem::RowProblem(ScheduleState& state, const Group& group, const Freedom& freedom,
                       Budget& budget)
    : state_(state), freedom_(freedom), budget_(budget) {
  const std::vector<std::vector<int>> bodies = bodiesOf(state.graph, group);
  for (const std::vector<int>& body : bodies) {
    leaders_.push_back(body.front());
    for (const int s : body) unknowns_[s].firstCoefficient = variables_;
    variables_ += parts() * state.region.statements[body.front()].depth();
  }
  for (const std::vector<int>& body : bodies) {
    for (const int s : body) unknowns_[s].shift = variables_;
    ++variables_;
  }
  if (variables_ > mostVariables) throw OutOfBudget();
}

Lexmin RowProblem::unconstrained() const {
  Lexmin problem(variables_);
  Lexmin::Terms size{{Size, 1}};
  Lexmin::Terms reversals{{Reversals, 1}};
  Lexmin::Terms innerness{{Innerness, 1}};
  for (const int s : leaders_) {
    for (int c = 0; c < state_.region.statements[s].depth(); ++c) {
      problem.addInequality(magnitude(s, c, -1), freedom_.greatestCoefficient);
      append(size, magnitude(s, c, -1));
      append(innerness, magnitude(s, c, -c));
      if (freedom_.mayReverse) reversals.push_back({backward(s, c), -1});
    }
    problem.addInequality({{unknowns_.at(s).shift, -1}}, freedom_.greatestShift);
  }
  for (const Lexmin::Terms& objective : {size, reversals, innerness})
    problem.addInequality(objective);
  return problem;
}

std::vector<RowProblem::Witness> RowProblem::witnesses(const std::vector<int>& edges) {
  std::vector<Witness> result;
  for (const int e : edges) {
    const Edge& edge = state_.graph.edge(e);
    if (edge.isLocal) continue;
    const Hull& hull = state_.graph.hull(e, budget_);
    budget_.spend(generatorCharge * std::ssize(hull));
    for (const Generator& generator : hull)
      result.push_back({edge.source, edge.target, &generator});
  }
  const auto key = [](const Witness& w) { return std::tie(w.source, w.target, *w.generator); };
  std::ranges::sort(result, {}, key);
  result.erase(std::ranges::unique(result, {}, key).begin(), result.end());
  return result;
}

void RowProblem::chargeForCopy() {
  constexpr int entriesPerOperation = 16;
  budget_.spend(variables_ * variables_ / entriesPerOperation);
}

Lexmin::Terms RowProblem::distance(const Witness& witness, int sign) const {
  const Generator& generator = *witness.generator;
  Lexmin::Terms terms = slope(witness.target, generator.target, sign);
  append(terms, slope(witness.source, generator.source, -sign));
  if (witness.source != witness.target && !generator.weight.isZero()) {
    terms.push_back({unknowns_.at(witness.target).shift, generator.weight * sign});
    terms.push_back({unknowns_.at(witness.source).shift, generator.weight * -sign});
  }
  return terms;
}

Lexmin::Terms RowProblem::slope(int statement, const Vector& step, int sign) const {
  Lexmin::Terms terms;
  for (int c = 0; c < count(step); ++c) {
    if (step[c].isZero()) continue;
    const Int factor = step[c] * (sign * state_.graph.frame(statement)[c].direction);
    terms.push_back({forward(statement, c), factor});
    if (freedom_.mayReverse) terms.push_back({backward(statement, c), -factor});
  }
  return terms;
}

Lexmin::Terms RowProblem::magnitude(int statement, int counter, const Int& factor) const {
  Lexmin::Terms terms{{forward(statement, counter), factor}};
  if (freedom_.mayReverse) terms.push_back({backward(statement, counter), factor});
  return terms;
}

Affine RowProblem::valueAt(int statement, const Vector& point) const {
  const Frame& frame = state_.graph.frame(statement);
  Affine value(point[unknowns_.at(statement).shift]);
  for (int c = 0; c < count(frame); ++c) {
    const Int against = freedom_.mayReverse ? point[backward(statement, c)] : Int();
    value.addMultiple((point[forward(statement, c)] - against) * frame[c].direction,
                      Affine::variable(state_.region.parameterCount() + c) - frame[c].origin);
  }
  return value;
}

Row RowProblem::rowAt(const Vector& point) const {
  Row row;
  for (const auto& [statement, unknowns] : unknowns_) row[statement] = valueAt(statement, point);
  return row;
}

/// The unknown for the positive part of a coefficient. Those of inner counters come first and are
/// minimised first, so that ties go to rows of outer counters.
int RowProblem::forward(int statement, int counter) const {
  const int depth = state_.region.statements[statement].depth();
  return unknowns_.at(statement).firstCoefficient + parts() * (depth - counter) - 1;
}

int RowProblem::backward(int statement, int counter) const {
  return forward(statement, counter) - 1;
}

} // namespace polyloom
