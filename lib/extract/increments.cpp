#include "extract/evaluator.hpp"
#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

void hoistIncrements(Tree& node, const Tree& whole, std::vector<Tree>& before,
                     std::vector<Tree>& after) {
  if (node.is(Kind::Named)) return;
  if (node.is(Kind::Assign) && node.operands.size() == 1 && &node != &whole &&
      Evaluator::isTracked(node[0])) {
    int uses = 0;
    forEachTree(whole,
                [&](const Tree& part) { uses += part.variable == node[0].variable ? 1 : 0; });
    if (uses > 1) return;
    (precedenceOf(node.op) == Precedence::Primary ? after : before).push_back(node);
    node = Tree(std::move(node.operands[0]));
    return;
  }
  for (Tree& operand : node.operands) {
    hoistIncrements(operand, whole, before, after);
    if (node.isConditional()) break;
  }
}

} // namespace

std::vector<Tree> withoutInnerSteps(const Tree& statement) {
  const auto isInnerStep = [&statement](const Tree& part) {
    return part.is(Kind::Assign) && part.operands.size() == 1 && &part != &statement;
  };
  if (findTree(statement, isInnerStep) == nullptr) return {};
  Tree rest = statement;
  std::vector<Tree> steps;
  std::vector<Tree> after;
  hoistIncrements(rest, rest, steps, after);
  steps.push_back(std::move(rest));
  append(steps, std::move(after));
  return steps;
}

} // namespace polyloom::extract
