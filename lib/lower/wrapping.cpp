#include "lower/outlining.hpp"

#include <algorithm>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

Type unsignedOf(int bytes) {
  if (bytes <= 4) return {Type::Kind::Unsigned, 4, "unsigned"};
  return {Type::Kind::Unsigned, bytes, bytes == 8 ? "unsigned long long" : "unsigned __int128"};
}

Expr cast(const Type& type, Expr value) {
  const bool undoes = value.kind == Kind::Convert && value.operands[0].type == type &&
                      value.type.isInteger() && value.type.bytes == type.bytes;
  if (undoes) return std::move(value.operands[0]);
  return castExpr(type, std::move(value));
}

bool isRingOperator(Op op) {
  return isOneOf(op, {Op::Negate, Op::Plus, Op::Add, Op::Subtract, Op::Multiply});
}

Expr inUnsigned(Expr operation, const Type& result, int bytes) {
  operation.type = unsignedOf(bytes);
  for (Expr& operand : operation.operands) operand = cast(operation.type, std::move(operand));
  return cast(result, std::move(operation));
}

Expr wrappedUpdate(Expr update) {
  const Expr target = update.operands[0];
  const bool steps = update.operands.size() == 1;
  const Expr amount = steps ? constantExpr("1", target.type) : update.operands[1];
  const Op op = arithmeticOf(update.op);
  if (!isRingOperator(op) || !target.type.isInteger() || !amount.type.isInteger()) return update;
  const Expr operation = binaryExpr(op, {}, target, amount);
  update.op = Op::Assign;
  update.operands = {
      target, inUnsigned(operation, target.type, std::max(target.type.bytes, amount.type.bytes))};
  return update;
}

} // namespace

Expr wrapping(Expr expr) {
  if (expr.kind == Kind::Element) return expr;
  for (Expr& operand : expr.operands) operand = wrapping(std::move(operand));
  if (expr.kind == Kind::Assign) return wrappedUpdate(std::move(expr));
  const bool isOperation = expr.kind == Kind::Binary || expr.kind == Kind::Unary;
  if (!isOperation || !isRingOperator(expr.op) || expr.type.kind != Type::Kind::Signed) return expr;
  const Type type = expr.type;
  return inUnsigned(std::move(expr), type, type.bytes);
}

} // namespace polyloom
