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
  for (const auto& [symbol, name] : assembly.parameterNames)
    if (const auto constant = evaluator.constants.find(symbol);
        constant != evaluator.constants.end() && callsAccessor(constant->second.place)) {
      std::string& text = std::ranges::find(region.parameters, name, &Parameter::name)->text;
      text = join({"(", isUsed, " ? ", text, " : 0)"}, "");
    }
}

} // namespace polyloom::extract
