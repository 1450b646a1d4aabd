#include "format/conditions.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <map>

namespace polyloom {
namespace {

bool isPlainInteger(const Expr& expr) {
  return !anyExpr(expr, [](const Expr& part) {
    if (part.kind == Expr::Kind::Constant) return !std::ranges::all_of(part.text, isDigit);
    return part.kind == Expr::Kind::Call || part.kind == Expr::Kind::Convert;
  });
}

void turnIntoOperators(Expr& expr) {
  static const std::map<Intrinsic, Op> operators = {{Intrinsic::Remainder, Op::Remainder},
                                                    {Intrinsic::BitAnd, Op::BitAnd},
                                                    {Intrinsic::BitOr, Op::BitOr},
                                                    {Intrinsic::BitXor, Op::BitXor}};
  std::ranges::for_each(expr.operands, turnIntoOperators);
  if (!operators.contains(expr.intrinsic) || count(expr.operands) != 2 ||
      !std::ranges::all_of(expr.operands, isPlainInteger))
    return;
  expr = binaryExpr(operators.at(expr.intrinsic), expr.type, expr.operands[0], expr.operands[1]);
}

void giveTypesBelow(Expr& expr, bool isTruth, bool isArgument) {
  const bool isName =
      expr.kind == Expr::Kind::Call ||
      (expr.kind == Expr::Kind::Constant && !isDigit(expr.text[0]) && expr.text[0] != '.');
  if (isName && isTruth)
    expr.type = {Type::Kind::Bool, 4, "logical"};
  else if (isArgument && (expr.kind == Expr::Kind::Index || expr.kind == Expr::Kind::Binary))
    expr.type = {Type::Kind::Signed, 4, "integer"};
  const bool isLogical = isShortCircuit(expr.op) || expr.op == Op::Not;
  for (int k = 0; k < count(expr.operands); ++k)
    giveTypesBelow(expr.operands[k],
                   isLogical || (expr.kind == Expr::Kind::Select && k == 0) ||
                       (expr.intrinsic == Intrinsic::Merge && k == 2),
                   isArgument || expr.kind == Expr::Kind::Call);
}

} // namespace

bool startsWithDottedWord(std::string_view text) {
  const std::string start = lowerCase(text.substr(0, sizeof ".false."));
  const std::size_t end = start.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1);
  return start.starts_with('.') && end > 2 && end != std::string::npos && start[end] == '.';
}

void giveFortranTypes(Expr& condition) {
  turnIntoOperators(condition);
  giveTypesBelow(condition, true, false);
}

} // namespace polyloom
