#include "extract/reductions.hpp"

#include "support/text.hpp"

namespace polyloom::extract {
namespace {

const Tree& bareValue(const Tree& node) {
  const Tree& value = unconverted(node);
  return value.is(Op::Parentheses) ? bareValue(value[0]) : value;
}

/// `value` without the operand `variable` of its chain of `op`. Nothing if it has no such operand.
std::optional<Tree> withoutOperand(const Tree& value, const Variable* variable, Op op) {
  Tree chain = bareValue(value);
  for (int k = 0; k < 2 && chain.is(op); ++k) {
    if (bareValue(chain[k]).variable == variable) return chain[1 - k];
    if (std::optional<Tree> rest = withoutOperand(chain[k], variable, op)) {
      chain.operands[k] = std::move(*rest);
      return chain;
    }
  }
  return std::nullopt;
}

std::optional<bool> truthOf(const Tree& value) {
  const Tree& constant = bareValue(value);
  if (!constant.is(Kind::Literal) && !constant.is(Kind::Named)) return std::nullopt;
  if (constant.value && (constant.is(Kind::Literal) || constant.isFixed))
    return *constant.value != 0;
  const std::string word = lowerCase(constant.text);
  return isListed(" .true. .false. ", word) ? std::optional(word == ".true.") : std::nullopt;
}

/// Replaces each statement of `node` that updates `variable` by `op` with `step`, under the
/// condition for which that update decides the result.
void countUpdates(const Builder& build, Tree& node, const Variable* variable, Op op,
                  const Tree& step) {
  if (!node.isExpression()) {
    for (int k = 0; k < count(node.operands); ++k)
      if (!node.isHead(k)) countUpdates(build, node.operands[k], variable, op, step);
    return;
  }
  if (!node.is(Kind::Assign) || node[0].variable != variable) return;
  const bool isOfBits = variable->type.number.kind == Type::Kind::Bool &&
                        node.op == (op == Op::And ? Op::BitAnd : Op::BitOr) &&
                        (isComparison(bareValue(node[1]).op) ||
                         bareValue(node[1]).type.number.kind == Type::Kind::Bool);
  const std::optional<Tree> rest = isOfBits              ? node[1]
                                   : node.is(Op::Assign) ? withoutOperand(node[1], variable, op)
                                                         : std::nullopt;
  Tree counting = step;
  if (rest)
    counting = statementTree(Kind::If, op == Op::And ? build.negation(*rest) : *rest,
                             blockTree({step}, node.begin));
  else if (!node.is(Op::Assign) || truthOf(node[1]) != (op == Op::Or))
    return;
  changeEachTree(counting, [&node](Tree& part) { part.begin = node.begin; });
  node = std::move(counting);
}

/// Adds the innermost statements that hold all of a use of `variable`, such as `if (x > m) m = x`.
void addUses(Tree& node, const Variable* variable, std::vector<Tree*>& uses) {
  if (!mentions(node, variable)) return;
  if ((node.isExpression() && !node.is(Op::Comma)) ||
      (node.is(Kind::If) && mentions(node[0], variable)))
    return uses.push_back(&node);
  for (Tree& part : node.operands) addUses(part, variable, uses);
}

/// Whether `node` names `variable` only in statements that add something else to it.
bool isOnlyAddedTo(const Tree& node, const Variable* variable) {
  if (node.is(Kind::Assign) && node[0].variable == variable) {
    if (isIncrement(node.op)) return true;
    const bool isSpeltOut = node.is(Op::Assign) && bareValue(node[1]).is(Op::Add) &&
                            bareValue(bareValue(node[1])[0]).variable == variable;
    return (isSpeltOut || isOneOf(node.op, {Op::Add, Op::Subtract})) &&
           !mentions(isSpeltOut ? bareValue(node[1])[1] : node[1], variable);
  }
  if ((node.isExpression() && !node.is(Op::Comma)) || node.variable == variable)
    return !mentions(node, variable);
  for (int k = 0; k < count(node.operands); ++k)
    if (!node.is(Op::Comma) && node.isHead(k) ? mentions(node[k], variable)
                                              : !isOnlyAddedTo(node[k], variable))
      return false;
  return true;
}

} // namespace

const Variable* countInsteadOfLogic(Excerpt& excerpt, Tree& construct, const Variable* variable,
                                    Op op, Frame& frame) {
  const Builder& build = excerpt.build;
  const int begin = construct.begin;
  const Variable* number =
      excerpt.newVariable(variable->name + "_count", {wideType(build.language)});
  const Tree tally = variableTree(number, begin);
  countUpdates(build, construct, variable, op,
               assignmentTree(tally, build.arithmetic(tally, Op::Add, build.number(1))));
  if (mentions(construct, variable)) return nullptr;
  const Tree result = variableTree(variable, begin);
  const Tree outcome = build.test(tally, op == Op::And ? Op::Equal : Op::Greater, build.number(0));
  frame.before.push_back(declarationTree(number, build.number(0), begin));
  frame.after.push_back(assignmentTree(result, build.test(result, op, outcome)));
  return number;
}

std::vector<Directive::Reduced> separateUpdates(Excerpt& excerpt, Tree& construct,
                                                const Directive::Reduced& reduced, Frame& frame) {
  const Builder& build = excerpt.build;
  const DataType& type = reduced.variable->type;
  std::vector<Tree*> updates;
  if (type.isNumber() && isListed(" + * min max ", reduced.op))
    addUses(construct, reduced.variable, updates);
  std::vector<Directive::Reduced> parts;
  for (int k = 1; k < count(updates); ++k) {
    const Variable* own = excerpt.newVariable(reduced.variable->name + "_part", type);
    changeEachTree(*updates[k], [&](Tree& node) {
      if (node.variable == reduced.variable) node.variable = own;
    });
    parts.push_back({reduced.op, reduced.name, own});
    const Tree whole = variableTree(reduced.variable, construct.begin);
    const Tree part = variableTree(own, construct.begin);
    if (isListed(" min max ", reduced.op)) {
      frame.before.push_back(declarationTree(own, whole, construct.begin));
      frame.after.push_back(statementTree(
          Kind::If, build.test(part, reduced.op == "min" ? Op::Less : Op::Greater, whole),
          blockTree({assignmentTree(whole, part)}, construct.begin)));
    } else {
      const Op op = operatorSpelt(reduced.op, 2);
      frame.before.push_back(declarationTree(
          own, convertedTree(build.number(op == Op::Add ? 0 : 1), type.number, Op::Cast),
          construct.begin));
      frame.after.push_back(assignmentTree(whole, treeOf(Kind::Binary, op, type, whole, part)));
    }
  }
  return parts;
}

bool hidesReduction(const Tree& choice, const std::vector<Draft::Loop>& loops) {
  if (loops.empty() || loops.back().node == nullptr) return false;
  int steps = 0;
  forEachTree(choice, [&steps](const Tree& part) {
    steps += static_cast<int>(part.is(Kind::Assign) || part.is(Kind::Declare) ||
                              (part.is(Kind::If) && part.hasElse()));
  });
  if (steps < 2 || jumpsOut(choice)) return false;
  for (const Draft::Loop& loop : loops)
    if (loop.node != nullptr && loop.node->directive)
      for (const Directive::Reduced& reduced : loop.node->directive->reductions)
        if (mentions(choice, reduced.variable)) return true;
  return std::ranges::any_of(variablesWrittenIn(choice), [&](const Variable* variable) {
    return variable->type.isInteger() && mentions(*loops.back().node, variable) &&
           isOnlyAddedTo(*loops.back().node, variable);
  });
}

} // namespace polyloom::extract
