#include "ir/expr.hpp"

#include <algorithm>

namespace polyloom {

Expr constantExpr(std::string text, Type type) {
  return {.kind = Expr::Kind::Constant, .type = std::move(type), .text = std::move(text)};
}

Expr unaryExpr(Op op, Type type, Expr operand) {
  Expr result{.kind = Expr::Kind::Unary, .type = std::move(type), .op = op};
  result.operands.push_back(std::move(operand));
  return result;
}

Expr binaryExpr(Op op, Type type, Expr left, Expr right) {
  Expr result = unaryExpr(op, std::move(type), std::move(left));
  result.kind = Expr::Kind::Binary;
  result.operands.push_back(std::move(right));
  return result;
}

Expr castExpr(Type type, Expr value) {
  Expr result = unaryExpr(Op::Cast, std::move(type), std::move(value));
  result.kind = Expr::Kind::Convert;
  return result;
}

bool isOneInstruction(const Expr& call) {
  if (call.operands.empty() || call.operands[0].type.kind == Type::Kind::Complex) return false;
  switch (call.intrinsic) {
  case Intrinsic::Minimum:
  case Intrinsic::Maximum:
  case Intrinsic::Absolute:
  case Intrinsic::ToReal:
  case Intrinsic::BitAnd:
  case Intrinsic::BitOr:
  case Intrinsic::BitXor: return true;
  case Intrinsic::Merge: return call.type.kind != Type::Kind::Bool;
  case Intrinsic::ToInteger: return call.operands[0].type.isInteger();
  default: return false;
  }
}

void forEachExpr(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& operand : expr.operands) forEachExpr(operand, visit);
}

bool anyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) || std::ranges::any_of(expr.operands, [&test](const Expr& operand) {
           return anyExpr(operand, test);
         });
}

bool isLoop(const Expr& expr) {
  return expr.kind == Expr::Kind::For ||
         (expr.kind == Expr::Kind::DoWhile && expr.operands[1].kind != Expr::Kind::Constant);
}

int loopDepthOf(const Expr& expr) {
  int depth = 0;
  for (const Expr& operand : expr.operands) depth = std::max(depth, loopDepthOf(operand));
  return depth + (isLoop(expr) ? 1 : 0);
}

} // namespace polyloom
