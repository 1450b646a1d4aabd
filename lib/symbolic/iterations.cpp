#include "symbolic/iterations.hpp"

#include "ir/diagnostic.hpp"
#include "support/ranges.hpp"

namespace polyloom {

void findIterations(Symbols& symbols, Iterations& loop, const Cases& outer,
                    const Condition& condition, int offset) {
  constexpr int mostLoopPieces = 32;
  const int direction = loop.step.sign();
  const Polynomial counter = Polynomial::of(loop.counter);
  for (const Polynomial& slack : condition.slacks) {
    const Polynomial limit = counter + Int(direction) * slack;
    if (symbols.levelOf(limit) == symbols[loop.counter].level) {
      loop.limits.clear();
      break;
    }
    loop.limits.push_back(limit);
  }
  Symbol& symbol = symbols[loop.counter];
  (direction > 0 ? symbol.least : symbol.greatest) = loop.start;
  if (!loop.limits.empty()) (direction > 0 ? symbol.greatest : symbol.least) = loop.limits[0];

  const Polynomial distance = Int(direction) * (counter - loop.start);
  std::optional<Cases> reached = symbols.whereNonNegative(distance);
  const std::optional<std::vector<Alternative>> distances = symbols.piecesOf(distance, outer);
  if (!reached || !distances)
    throw Refusal{offset, "the start of this loop is not affine", Reason::Bounds};
  Cases first;
  Cases strided;
  for (const auto& [when, value] : *distances) {
    first.emplace_back(when).push_back({value, true});
    append(strided.emplace_back(when), {{value}, {floorMod(value, abs(loop.step)), true}});
  }
  if (!loop.step.isUnit()) reached = strided;
  loop.domain = symbols.intersection(symbols.intersection(outer, *reached), condition.holds);
  if (count(loop.domain) > mostLoopPieces)
    throw Refusal{offset, "the bounds of this loop have too many cases", Reason::TooLarge};
  std::vector<Quasi> previous(symbols.size());
  for (const int v : symbolsIn(loop.domain))
    previous[v] = Affine::variable(v) - (v == loop.counter ? loop.step : 0);
  Cases tested = symbols.intersection(outer, first);
  for (Conjunction part : loop.domain) {
    for (Constraint& constraint : part) constraint.value = constraint.value.composed(previous);
    tested.push_back(std::move(part));
  }
  loop.exit = symbols.intersection(tested, condition.fails);
}

std::optional<Polynomial> tripCount(Symbols& symbols, const Iterations& iterations) {
  const Int stride = abs(iterations.step);
  std::optional<Polynomial> span;
  for (const Polynomial& limit : iterations.limits) {
    const Polynomial own = Int(iterations.step.sign()) * (limit - iterations.start) + stride;
    span = span ? symbols.extremum(-1, *span, own) : own;
    if (!span) return span;
  }
  if (span) span = symbols.extremum(1, *span, {});
  return span && stride != 1 ? symbols.divided(Op::Divide, *span, stride) : span;
}

} // namespace polyloom
