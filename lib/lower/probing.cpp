#include "lower/probing.hpp"

#include "lower/loops.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t probingBudget = 2'000'000;

/// Numbers the indices and elements of `expr` as an Action does. Variable v becomes `places[v]`.
void moveInto(Action& action, Expr& expr, const Statement& statement,
              const std::vector<int>& places) {
  for (Expr& operand : expr.operands) moveInto(action, operand, statement, places);
  if (expr.kind == Expr::Kind::Element) expr.access = statement.accesses[expr.access].array;
  if (expr.kind != Expr::Kind::Index) return;
  expr.access = count(action.indices);
  action.indices.emplace_back(std::exchange(expr.index, {}).renumbered(places));
}

} // namespace

Code probingLoops(const Region& region, const Statement& statement, const Probe& probe,
                  const Polyhedron& context) {
  Expr body{.operands = probe.element->operands};
  for (const auto& [test, holds] : probe.tests)
    body.operands.push_back(holds ? *test : unaryExpr(Op::Not, indexType(), *test));

  std::vector<int> places = consecutive(0, region.parameterCount());
  std::vector<std::string> names;
  for (const Counter& counter : statement.counters) {
    const int v = count(places);
    const bool isUsed = anyExpr(body, [v](const Expr& part) { return part.index.uses(v); });
    places.push_back(isUsed ? region.parameterCount() + count(names) : -1);
    if (isUsed) names.push_back(counter.name);
  }
  Action action;
  moveInto(action, body, statement, places);
  action.body = std::move(body);

  Budget budget(probingBudget);
  const Set points = statement.domain.moved(region.parameterCount() + count(names), places)
                         .coalesced()
                         .disjoint(budget);
  Outline all;
  for (const Polyhedron& piece : points.pieces())
    all.children.push_back(Outline::nest(names, Outline::leaf(piece, action)));
  return writeLoops(all, context);
}

} // namespace polyloom
