#include "model/parameters.hpp"

namespace polyloom {
namespace {

void insertInto(Expr& expr, int parameters, int more) {
  expr.index = expr.index.renumbered(placesAfterInserting(expr.index.size(), parameters, more));
  for (Expr& operand : expr.operands) insertInto(operand, parameters, more);
}

} // namespace

std::vector<int> placesAfterInserting(int dims, int parameters, int more) {
  std::vector<int> where = consecutive(0, dims);
  for (int v = parameters; v < dims; ++v) where[v] += more;
  return where;
}

Set afterInserting(const Set& set, int parameters, int more) {
  return set.moved(set.dims() + more, placesAfterInserting(set.dims(), parameters, more));
}

Region withParameters(Region region, const std::vector<Parameter>& more) {
  const int parameters = region.parameterCount();
  const auto widen = [&](Set& set) { set = afterInserting(set, parameters, count(more)); };
  append(region.parameters, more);
  widen(region.context);
  for (LoopExit& exit : region.exits) widen(exit.domain);
  for (Statement& statement : region.statements) {
    widen(statement.domain);
    insertInto(statement.body, parameters, count(more));
    if (statement.guard) insertInto(statement.guard->condition, parameters, count(more));
    for (Access& access : statement.accesses) widen(access.relation);
  }
  return region;
}

} // namespace polyloom
