#include "model/expr.hpp"

#include <algorithm>

namespace polyloom {

void forEachExpr(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& operand : expr.operands) forEachExpr(operand, visit);
}

bool anyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) || std::ranges::any_of(expr.operands, [&test](const Expr& operand) {
           return anyExpr(operand, test);
         });
}

} // namespace polyloom
