#include "model/cost.hpp"

#include "model/cost_constants.hpp"

#include <algorithm>

namespace polyloom {
namespace {

int ownCost(const Expr& expr) {
  switch (expr.kind) {
  case Expr::Kind::Binary:
  case Expr::Kind::Assign:
    if (expr.op == Op::Power && !expr.operands[1].type.isInteger()) return cost::call;
    return isDivision(expr.op) ? cost::division : 1;
  case Expr::Kind::Select:
  case Expr::Kind::If: return 1;
  case Expr::Kind::Call: return isOneInstruction(expr) ? 1 : cost::call;
  default: return 0;
  }
}

std::int64_t totalCost(const Expr& expr) {
  std::int64_t sum = ownCost(expr);
  for (const Expr& operand : expr.operands) sum += totalCost(operand);
  return isLoop(expr) ? std::min<std::int64_t>(sum, cost::taskOperations) * cost::usualRow : sum;
}

} // namespace

bool mayRoundOtherwiseInVectors(const Expr& expr) {
  if (expr.kind == Expr::Kind::Binary)
    return expr.op == Op::Power && !expr.operands[1].type.isInteger();
  return expr.kind == Expr::Kind::Call &&
         (expr.intrinsic == Intrinsic::None || !expr.type.isInteger()) &&
         !isExactlyRounded(expr.intrinsic);
}

int operationsIn(const Expr& expr) {
  return static_cast<int>(std::clamp<std::int64_t>(totalCost(expr), 1, cost::taskOperations));
}

std::optional<Int> constantLength(const Polyhedron& domain, int counter) {
  for (const Affine& row : domain.system().equalities)
    if (row.size() == counter + 1) return 1;
  std::optional<Int> length;
  for (const Affine& lower : domain.system().inequalities) {
    if (lower.size() != counter + 1 || lower[counter] != 1) continue;
    for (const Affine& upper : domain.system().inequalities)
      if (const Affine room = lower + upper;
          room.isConstant() && !(length && *length <= room.constant()))
        length = room.constant() + 1;
  }
  return length;
}

bool isDense(const Array& array) {
  // Fortran's fastest subscript comes first, or ends a flat one. No component may follow the list.
  const std::string fastest = "$" + std::to_string(array.rank - 1);
  for (const std::string& form : {"(" + fastest + ",", "(" + fastest + ")", " + " + fastest + ")"})
    if (const std::size_t at = array.element.find(form); at != std::string::npos)
      return array.element.find('%', at) == std::string::npos && array.element.ends_with(')');
  const std::string last = "$" + std::to_string(array.rank - 1) + "]";
  return array.rank > array.tableDims &&
         (array.element.ends_with("[" + last) || array.element.ends_with("+ " + last)) &&
         array.element.find(last.substr(0, last.size() - 1)) + last.size() == array.element.size();
}

} // namespace polyloom
