#include "extract/accessors.hpp"

namespace polyloom::extract {
namespace {

/// Whether the text of `place` takes the address of an element that an accessor gives.
bool callsAccessor(const Place& place) {
  return std::ranges::any_of(place.steps, [](const Step& step) {
    return step.member != nullptr && step.member->origin == nullptr &&
           step.member->spelling.starts_with('(');
  });
}

bool callsAccessor(const Evaluator& evaluator, int symbol) {
  const auto constant = evaluator.constants.find(symbol);
  return (constant != evaluator.constants.end() && callsAccessor(constant->second.place)) ||
         std::ranges::any_of(evaluator.symbols[symbol].parts,
                             [&](int part) { return callsAccessor(evaluator, part); });
}

} // namespace

void protectAccessors(Assembly& assembly) {
  const Evaluator& evaluator = assembly.evaluator;
  std::vector<std::string> tests;
  for (const Object& object : assembly.objects.all) {
    if (object.tableDims() > 0 || !callsAccessor(object.place)) continue;
    Cases used;
    for (const Reference* reference : object.references) {
      const Cases own = evaluator.symbols.onParameters(reference->domain).value_or(always());
      if (!evaluator.symbols.isSubset(own, used)) append(used, own);
    }
    if (!evaluator.symbols.isSubset(always(), used))
      addOnce(tests, "(" + Spelling(evaluator.symbols).of(used) + ")");
  }
  if (tests.empty()) return;
  const std::string isUsed = join(tests, " && ");
  Region& region = assembly.region;
  region.checks.insert(region.checks.begin(), {BuildCheck::Kind::Condition, isUsed});
  for (const auto& [symbol, name] : assembly.parameterNames) {
    std::string& text = std::ranges::find(region.parameters, name, &Parameter::name)->text;
    if (callsAccessor(evaluator, symbol)) text = join({"(", isUsed, " ? ", text, " : 0)"}, "");
  }
}

std::vector<int> sizedTablesIn(const Place& place) {
  std::vector<int> steps;
  for (int k = 0; k < place.lastPointer(); ++k) {
    const Variable* holder = k > 0 ? place.steps[k - 1].member : place.root;
    if (place.steps[k].kind != Step::Kind::Follow || (holder != nullptr && holder->isBound))
      continue;
    if (holder == nullptr || holder->spelling != "$.data()") return {};
    steps.push_back(k);
  }
  const auto isSubscript = [](const Step& step) { return step.kind == Step::Kind::Subscript; };
  return std::ranges::any_of(place.prefix(std::max(place.lastPointer(), 0)).steps, isSubscript)
             ? std::vector<int>()
             : steps;
}

} // namespace polyloom::extract
