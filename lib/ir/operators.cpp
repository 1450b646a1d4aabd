#include "ir/operators.hpp"

namespace polyloom {
namespace {

struct OperatorRow {
  Op op;
  std::string_view spelling;
  int arity;
  Precedence precedence;
};

constexpr OperatorRow operatorRows[] = {
    {Op::None, "", 0, Precedence::Primary},
    {Op::Negate, "-", 1, Precedence::Prefix},
    {Op::Plus, "+", 1, Precedence::Prefix},
    {Op::Not, "!", 1, Precedence::Prefix},
    {Op::Complement, "~", 1, Precedence::Prefix},
    {Op::Parentheses, "()", 1, Precedence::Primary},
    {Op::AddressOf, "&", 1, Precedence::Prefix},
    {Op::Add, "+", 2, Precedence::Sum},
    {Op::Subtract, "-", 2, Precedence::Sum},
    {Op::Multiply, "*", 2, Precedence::Product},
    {Op::Divide, "/", 2, Precedence::Product},
    {Op::Remainder, "%", 2, Precedence::Product},
    {Op::Power, "**", 2, Precedence::Prefix},
    {Op::ShiftLeft, "<<", 2, Precedence::Shift},
    {Op::ShiftRight, ">>", 2, Precedence::Shift},
    {Op::BitAnd, "&", 2, Precedence::BitAnd},
    {Op::BitOr, "|", 2, Precedence::BitOr},
    {Op::BitXor, "^", 2, Precedence::BitXor},
    {Op::Less, "<", 2, Precedence::Relation},
    {Op::LessEqual, "<=", 2, Precedence::Relation},
    {Op::Greater, ">", 2, Precedence::Relation},
    {Op::GreaterEqual, ">=", 2, Precedence::Relation},
    {Op::Equal, "==", 2, Precedence::Equality},
    {Op::NotEqual, "!=", 2, Precedence::Equality},
    {Op::And, "&&", 2, Precedence::LogicalAnd},
    {Op::Or, "||", 2, Precedence::LogicalOr},
    {Op::Comma, ",", 2, Precedence::Comma},
    {Op::Subscript, "[]", 2, Precedence::Primary},
    {Op::Assign, "=", 2, Precedence::Assignment},
    {Op::PreIncrement, "++x", 1, Precedence::Prefix},
    {Op::PreDecrement, "--x", 1, Precedence::Prefix},
    {Op::PostIncrement, "x++", 1, Precedence::Primary},
    {Op::PostDecrement, "x--", 1, Precedence::Primary},
    {Op::Cast, "cast", 1, Precedence::Prefix},
};

constexpr bool hasRowForEachOperator() {
  for (int k = 0; k <= static_cast<int>(Op::Cast); ++k)
    if (static_cast<int>(operatorRows[k].op) != k) return false;
  return true;
}
static_assert(hasRowForEachOperator());

} // namespace

std::string spellingOf(Op op) {
  return std::string(operatorRows[static_cast<int>(op)].spelling);
}

Precedence precedenceOf(Op op) {
  return operatorRows[static_cast<int>(op)].precedence;
}

Op operatorSpelt(std::string_view spelling, int arity) {
  for (const OperatorRow& row : operatorRows)
    if (row.spelling == spelling && row.arity == arity) return row.op;
  return Op::None;
}

std::string assignmentSpelling(Op op) {
  return spellingOf(op) + (op == Op::Assign || isIncrement(op) ? "" : "=");
}

Op assignmentSpelt(std::string_view spelling) {
  for (const OperatorRow& row : operatorRows) {
    const bool updates = row.op >= Op::Add && row.op <= Op::BitXor && row.op != Op::Power;
    if ((updates || row.op == Op::Assign || isIncrement(row.op)) &&
        assignmentSpelling(row.op) == spelling)
      return row.op;
  }
  return Op::None;
}

} // namespace polyloom
