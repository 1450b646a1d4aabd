#include "ir/verify.hpp"

#include "support/ranges.hpp"

namespace polyloom::ir {
namespace {

using Kind = Tree::Kind;

bool hasRightOperandCount(const Tree& node) {
  const int given = count(node.operands);
  switch (node.kind) {
  case Kind::Literal:
  case Kind::String:
  case Kind::Variable:
  case Kind::Empty:
  case Kind::Break:
  case Kind::Continue: return given == 0;
  case Kind::Member:
  case Kind::Size:
  case Kind::LowerBound:
  case Kind::UpperBound:
  case Kind::Early:
  case Kind::Reference:
  case Kind::Unary:
  case Kind::Forall:
  case Kind::Assume: return given == 1;
  case Kind::Element:
  case Kind::Binary:
  case Kind::DoWhile:
  case Kind::Switch: return given == 2;
  case Kind::Range:
  case Kind::Where:
  case Kind::Select: return given == 3;
  case Kind::For: return given == 4;
  case Kind::Count: return given == 5;
  case Kind::Assign: return given == (isIncrement(node.op) ? 1 : 2);
  case Kind::If: return given == 2 || given == 3;
  case Kind::ArrayCall:
  case Kind::Convert:
  case Kind::Declare:
  case Kind::Label:
  case Kind::Case:
  case Kind::Default: return given > 0;
  default: return true;
  }
}

bool isValue(const Tree& node) {
  return node.isExpression() || node.is(Kind::Opaque);
}

/// What is wrong with `node` itself, or nothing.
std::string_view faultOf(const Tree& node) {
  if (!hasRightOperandCount(node)) return "has the wrong number of operands";
  if ((node.variable != nullptr) != (node.is(Kind::Variable) || node.is(Kind::Declare)) ||
      (node.member != nullptr) != node.is(Kind::Member))
    return "lacks its variable, or has one that it should not";
  if (node.is(Kind::Call) && (node.callee == nullptr) == (node.intrinsic == Intrinsic::None))
    return "must call either an intrinsic or a procedure";
  if (node.kind >= Kind::Unary && node.kind <= Kind::Assign && node.op == Op::None)
    return "lacks its operator";
  if (node.isExpression() && !node.is(Kind::Range) && !std::ranges::all_of(node.operands, isValue))
    return "has a statement as an operand";
  if (node.is(Kind::Element) && (!node[0].type.isPointerOrArray() || !isValue(node[1])))
    return "must have a pointer or an array, and a subscript";
  if (node.isInquiry() && !(node.value && *node.value < node[0].type.rank()))
    return "asks about a dimension that is not there";
  const auto isInteger = [](const Tree& part) { return part.type.isInteger(); };
  if (node.is(Kind::Count) &&
      (node[0].variable == nullptr || !std::ranges::all_of(Run(node.operands).first(4), isInteger)))
    return "must count in an integer variable";
  if (node.is(Kind::Assign) && rankOf(node) != rankOf(node[0]))
    return "has a value of another rank than its target";
  return {};
}

} // namespace

void verify(const Tree& statement) {
  forEachTree(statement, [](const Tree& node) {
    if (const std::string_view fault = faultOf(node); !fault.empty())
      throw Refusal{node.begin, "a mistake in polyloom: its tree for this " + std::string(fault)};
  });
}

} // namespace polyloom::ir
