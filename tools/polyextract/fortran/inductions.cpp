#include "fortran/inductions.hpp"

namespace polyloom::fortran {
namespace {

/// What `value` adds to `variable`, if it is a sum that holds it once.
std::optional<Polynomial> addend(Evaluator& evaluator, const Term& value, const Entity* variable) {
  if (scalarOf(value) == variable) return Polynomial();
  const bool isSum = value.is(Term::Kind::Binary, "+");
  if (!isSum && !value.is(Term::Kind::Binary, "-")) return std::nullopt;
  // The variable has no value here, so the operand that has one does not hold it.
  for (const int side : {1, 0}) {
    const std::optional<Polynomial> other =
        side == 1 || isSum ? evaluator.value(value[side]) : std::nullopt;
    if (!other) continue;
    const std::optional<Polynomial> rest = addend(evaluator, value[1 - side], variable);
    return rest ? std::optional(*rest + Int(isSum ? 1 : -1) * *other) : rest;
  }
  return std::nullopt;
}

std::optional<Polynomial> amountIn(Evaluator& evaluator, const Block& block,
                                   const Entity* variable);

std::optional<Polynomial> amountIn(Evaluator& evaluator, const Node& node, const Entity* variable) {
  if (!writtenIn(node).contains({variable})) return Polynomial();
  if (node.is(Node::Kind::Assign)) return addend(evaluator, node.terms[1], variable);
  const auto exits = [](const Node& part) { return jumpOutOf(part, Node::Kind::Exit) != nullptr; };
  if (!node.is(Node::Kind::Do) || scalarOf(node.terms[0]) == variable ||
      !node.terms[3].is(Term::Kind::Literal, "1") || node.terms[3].isMacro ||
      std::ranges::any_of(node.blocks[0], exits))
    return std::nullopt;
  const std::optional<Polynomial> span =
      evaluator.value(binaryTerm("-", node.terms[2], node.terms[1]));
  const std::optional<Polynomial> trips =
      span ? evaluator.symbols.extremum(1, *span + 1, {}) : span;
  const std::optional<Polynomial> each =
      trips ? amountIn(evaluator, node.blocks[0], variable) : trips;
  return each ? std::optional(*trips * *each) : each;
}

std::optional<Polynomial> amountIn(Evaluator& evaluator, const Block& block,
                                   const Entity* variable) {
  Polynomial sum;
  for (const Node& node : block) {
    const std::optional<Polynomial> amount = amountIn(evaluator, node, variable);
    if (!amount) return std::nullopt;
    sum = sum + *amount;
  }
  return sum;
}

} // namespace

std::vector<Induction> enterLoop(Evaluator& evaluator, const Node& loop) {
  State& state = evaluator.state;
  const std::map<const Entity*, Polynomial> before = state.bindings;
  evaluator.forget(loop);
  // In the order of the text, so that symbols get the same numbers in every run.
  std::vector<const Entity*> variables;
  forEachNode(loop, [&](const Node& node) {
    const Entity* target = node.is(Node::Kind::Assign) ? scalarOf(node.terms[0]) : nullptr;
    if (before.contains(target)) addOnce(variables, target);
  });
  const bool wasSure = std::exchange(state.isSure, false);
  std::vector<Induction> found;
  for (const Entity* variable : variables)
    if (const std::optional<Polynomial> amount = amountIn(evaluator, loop.blocks[0], variable))
      found.push_back({variable, before.at(variable), *amount});
  state.isSure = wasSure;
  return found;
}

} // namespace polyloom::fortran
