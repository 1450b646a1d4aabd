// Integers that a condition chooses: by `?:`, by MERGE, or in the branches of an `if`.

#include "extract/evaluator.hpp"

#include "support/ranges.hpp"

namespace polyloom::extract {
namespace {

/// `holds ? a : b` as `b + stride * (holds ? rows : 0)`, for values that are not affine. So
/// `y == 0 ? p : p - nx` moves along the dimension that `y` moves along in `p`.
std::optional<Polynomial> selectedRow(Symbols& symbols, const Condition& choice,
                                      const Polynomial& a, const Polynomial& b) {
  std::vector<Polynomial> strides;
  for (const int v : symbolsIn(choice.holds))
    if (symbols[v].level > 0) append(strides, {b.coefficientOf(v), a.coefficientOf(v)});
  strides.push_back(a - b);
  for (const Polynomial& stride : strides) {
    if (stride.isZero() || symbols.levelOf(stride) > 0) continue;
    const std::optional<Polynomial> rows = (a - b).exactQuotient(stride);
    if (!rows || rows->degree() > 1) continue;
    if (const auto moved = symbols.selected(choice.expr, choice.holds, *rows, choice.fails, {}))
      return b + stride * *moved;
  }
  return std::nullopt;
}

} // namespace

std::optional<Value> Evaluator::selected(const Tree& test, const Tree& a, const Tree& b) {
  const Condition choice = condition(test);
  if (!choice.isExact && (leniency_ == Leniency::None || callDepth_ > 0 || mayHaveEffects(test)))
    return std::nullopt;
  const auto branch = [&](const Tree& node, bool outcome) {
    const State before = state;
    enter(choice, outcome);
    state.isSure = false;
    std::optional<Value> result = node.isExpression() ? strictly(node) : returned({&node, 1});
    state = before;
    return result;
  };
  const std::optional<Value> x = branch(a, true);
  const std::optional<Value> y = x ? branch(b, false) : x;
  if (!y) return std::nullopt;
  return chosen(choice, *x, *y, [&] {
    const Builder& build = excerpt.build;
    return outcome(excerpt.keep(treeOf(Kind::Select, Op::None, {symbols.wide}, test,
                                       build.number(1), build.number(0))),
                   false);
  });
}

std::optional<Value> Evaluator::chosen(const Condition& choice, Value x, Value y,
                                       const std::function<int()>& outcomeSymbol) {
  const Polynomial& a = x.polynomial;
  const Polynomial& b = y.polynomial;
  if (!symbols.isKnown(a) || !symbols.isKnown(b)) return std::nullopt;
  for (Need& need : x.needs) need.when = symbols.intersection(need.when, choice.holds);
  for (Need& need : y.needs) need.when = symbols.intersection(need.when, choice.fails);
  if (a == b && choice.needs.empty()) return withNeeds(a, x, y);
  if (!choice.isExact && state.counters.empty()) return std::nullopt;
  if (!choice.isExact) return withNeeds(b + Polynomial::of(outcomeSymbol()) * (a - b), x, y);
  std::optional<Polynomial> result;
  for (const int side : {-1, 1})
    for (const int margin : {0, 1})
      if (choice.slacks == std::vector{Int(side) * (a - b) - margin})
        result = symbols.extremum(side, a, b);
  if (!result) result = symbols.selected(choice.expr, choice.holds, a, choice.fails, b);
  if (!result) result = selectedRow(symbols, choice, a, b);
  const std::optional<Value> both = withNeeds(result, x, y);
  return both ? withNeeds(result, *both, {{}, choice.needs}) : both;
}

int Evaluator::outcome(const Tree& node, bool isSaved) {
  const int symbol = symbols.add({.kind = Symbol::Kind::Unknown,
                                  .type = symbols.wide,
                                  .level = Symbols::unknownLevel,
                                  .least = Polynomial(),
                                  .greatest = Polynomial(Int(1))});
  unknowns[symbol] = {&node, isSaved, count(state.counters)};
  return symbol;
}

void Evaluator::join(const Tree& node, const Condition& choice, const State& taken,
                     const State& other, const std::function<int()>& outcomeSymbol) {
  forget(node);
  const auto valueIn = [](const State& end, const Variable* variable) {
    const auto bound = end.bindings.find(variable);
    return bound != end.bindings.end() ? std::get_if<Value>(&bound->second) : nullptr;
  };
  for (const Variable* variable : excerpt.writtenIn(node)) {
    const Value* x = valueIn(taken, variable);
    const Value* y = valueIn(other, variable);
    if (x == nullptr || y == nullptr) continue;
    if (std::optional<Value> value = chosen(choice, *x, *y, outcomeSymbol))
      state.bindings[variable] = std::move(*value);
  }
}

} // namespace polyloom::extract
