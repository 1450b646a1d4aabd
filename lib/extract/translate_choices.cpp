// An integer that data choose among two known values is `b + taken * (a - b)`, where `taken` is an
// Unknown that is 0 or 1. So a subscript has bounds, and a load becomes two with exact subscripts:
//
//     if (v[i] > 0) up = i - 1;        if (v[i] > 0) taken = 1;
//     else          up = i + 1;   =>   else          taken = 0;
//     f[i] = c[up];                    f[i] = taken != 0 ? c[i - 1] : c[i + 1];

#include "extract/translator.hpp"

namespace polyloom::extract {

const Tree& Translator::newLocal(const std::string& name, const DataType& type, int offset) {
  const Variable* variable = excerpt_.newVariable(name, type);
  declaration(excerpt_.keep(declarationTree(variable, {}, offset)));
  return excerpt_.keep(variableTree(variable, offset));
}

Expr Translator::save(int symbol, const std::string& name) {
  Evaluator::Data& data = evaluator_.unknowns.at(symbol);
  const Tree& value = *data.node;
  const Tree& use = newLocal(name, value.type, value.begin);
  data.node = &use;
  data.isSaved = true;
  return expression(excerpt_.keep(assignmentTree(use, value)));
}

std::vector<Expr> Translator::saveUnknowns(const std::vector<int>& symbols,
                                           const std::string& name) {
  std::vector<Expr> parts;
  for (const int symbol : symbols)
    if (const auto data = evaluator_.unknowns.find(symbol);
        data != evaluator_.unknowns.end() && !data->second.isSaved)
      parts.push_back(save(symbol, name));
  return parts;
}

void Translator::joinBranches(const Tree& node, const Condition& condition, const State& taken,
                              const State& other, Expr& choice) {
  int outcome = -1;
  const auto symbolForOutcome = [&] {
    if (outcome >= 0) return outcome;
    const Tree& use = newLocal("taken", {evaluator_.symbols.wide}, node.begin);
    choice.operands.resize(3);
    for (const int k : {1, 2})
      choice.operands[k] = blockOf(
          {std::move(choice.operands[k]),
           expression(excerpt_.keep(assignmentTree(use, excerpt_.build.number(k == 1 ? 1 : 0))))});
    return outcome = evaluator_.outcome(use, true);
  };
  evaluator_.join(node, condition, taken, other, symbolForOutcome);
}

std::optional<Expr> Translator::chosenLoad(const Place& place, const Tree& node) {
  const auto isChoice = [&](int v) {
    const auto data = evaluator_.unknowns.find(v);
    return data != evaluator_.unknowns.end() && data->second.choiceDepth == count(state_.counters);
  };
  constexpr int mostChoices = 2;
  std::vector<int> choices = place.symbols();
  const bool isInTable =
      std::ranges::any_of(place.prefix(std::max(place.lastPointer(), 0)).symbols(), isChoice);
  std::erase_if(choices, std::not_fn(isChoice));
  if (!splitsLoads_ || isInTable || choices.empty() || count(choices) > mostChoices)
    return std::nullopt;
  const Builder& build = excerpt_.build;
  const Tree& outcome = *evaluator_.unknowns.at(choices[0]).node;
  const Tree& holds = outcome.is(Kind::Select)
                          ? outcome[0]
                          : excerpt_.keep(build.test(outcome, Op::NotEqual, build.number(0)));
  Expr result{.kind = Expr::Kind::Select, .type = node.type.number, .operands = {test(holds)}};
  const bool wasSure = std::exchange(state_.isSure, false);
  for (const int value : {1, 0}) {
    Place fixed = place;
    for (Step& step : fixed.steps)
      step.index = step.index.substituted(choices[0], Polynomial(Int(value)));
    result.operands.push_back(load(std::move(fixed), node));
  }
  state_.isSure = wasSure;
  return result;
}

} // namespace polyloom::extract
