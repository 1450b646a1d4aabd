#include "extract/summary_bounds.hpp"

#include "support/ranges.hpp"

namespace polyloom::extract {
namespace {

constexpr int typicalParameter = 1000;
constexpr int deepestCorner = 24;

} // namespace

bool Corners::onlyStartsLoops(int parameter) const {
  const auto isBound = [&](const std::optional<Polynomial> Symbol::* end) {
    return std::ranges::any_of(consecutive(0, symbols_.size()), [&](int v) {
      const std::optional<Polynomial>& bound = symbols_[v].*end;
      return bound && contains(bound->symbols(), parameter);
    });
  };
  return symbols_[parameter].kind == Symbol::Kind::Parameter && isBound(&Symbol::least) &&
         !isBound(&Symbol::greatest);
}

Int Corners::typical(const Polynomial& value) {
  const std::vector<int> used = value.symbols();
  while (!used.empty() && count(typical_) <= std::ranges::max(used)) {
    // A symbol is computed only from earlier ones.
    const Symbol& symbol = symbols_[count(typical_)];
    const auto isEarlier = [this](const Polynomial& bound) {
      return std::ranges::all_of(bound.symbols(), [this](int v) { return v < count(typical_); });
    };
    Int own = symbol.hint.value_or(onlyStartsLoops(count(typical_)) ? 1 : typicalParameter);
    if (symbol.least && symbol.greatest && isEarlier(*symbol.least) && isEarlier(*symbol.greatest))
      own = floorDiv(typical(*symbol.least + *symbol.greatest), 2);
    for (const auto& [when, piece] : symbol.pieces)
      if (std::ranges::all_of(when, [this](const Constraint& test) {
            const Int slack = test.value.at(typical_);
            return test.isEquality ? slack.isZero() : slack.sign() >= 0;
          }))
        own = piece.at(typical_);
    typical_.push_back(own);
  }
  Int sum = 0;
  for (const auto& [monomial, coefficient] : value.terms()) {
    Int term = coefficient;
    for (const int v : monomial) term *= typical_[v];
    sum += term;
  }
  return sum;
}

// Sizes such as `nx` and `nx_with_halo` differ a little, and in either direction.
bool Corners::isLikely(const Polynomial& value) {
  constexpr int tolerance = 100;
  Int margin = 0;
  for (const auto& [monomial, coefficient] : value.terms()) {
    Polynomial term;
    term.add(monomial, coefficient);
    if (symbols_.anyPart(term, [this](int v) {
          return symbols_[v].kind != Symbol::Kind::Derived && !symbols_[v].hint;
        }))
      margin += abs(typical(term));
  }
  return (Int(tolerance) * typical(value) + margin).sign() >= 0;
}

int Corners::innermostOf(const Polynomial& value) const {
  return std::ranges::max(value.symbols(), {},
                          [this](int v) { return std::pair(symbols_[v].level, v); });
}

int Corners::signOf(const Polynomial& slope, Conditions& conditions, int depth) {
  const int sign = typical(slope).sign() < 0 ? -1 : 1;
  return addConditions(Int(sign) * slope, conditions, depth + 1) ? sign : 0;
}

bool Corners::addConditions(const Polynomial& given, Conditions& conditions, int depth) {
  const Polynomial value = symbols_.withPins(given);
  if (value.isConstant()) return value.constant().sign() >= 0;
  if (symbols_.levelOf(value) == 0) {
    addOnce(conditions, value);
    return isLikely(value);
  }
  const int v = innermostOf(value);
  const Polynomial slope = value.coefficientOf(v);
  if (depth > deepestCorner || contains(slope.symbols(), v)) return false;
  const int sign = signOf(slope, conditions, depth);
  const Symbol& symbol = symbols_[v];
  const auto holdsAt = [&](const Polynomial& corner) {
    Conditions more = conditions;
    if (!addConditions(value.substituted(v, corner), more, depth + 2)) return false;
    conditions = std::move(more);
    return true;
  };
  if (sign == 0) return false;
  if (symbol.extremum != 0)
    return symbol.extremum == sign ? std::ranges::any_of(symbol.choices, holdsAt)
                                   : std::ranges::all_of(symbol.choices, holdsAt);
  const std::optional<Polynomial>& corner = sign > 0 ? symbol.least : symbol.greatest;
  return corner && holdsAt(*corner);
}

bool Corners::isAssumed(const Polynomial& condition) const {
  return std::ranges::any_of(evaluator_.assumptions.clauses, [&](const Assumptions::Clause& known) {
    const Polynomial gap = count(known) == 1 ? condition - known[0] : Polynomial(Int(-1));
    return gap.isConstant() && gap.constant().sign() >= 0;
  });
}

std::optional<Corners::Conditions> Corners::conditionsFor(const Polynomial& value,
                                                          const Cases& domain) {
  Conditions conditions;
  const bool isFound = addConditions(value, conditions, 0);
  std::erase_if(conditions, [this](const Polynomial& x) { return isAssumed(x); });
  if (isFound && conditions.empty()) return conditions;
  if (!value.isConstant() && symbols_.isKnown(value) && symbols_.provesNonNegative(value, domain))
    return Conditions();
  return isFound ? std::optional(conditions) : std::nullopt;
}

void Corners::assume(const Conditions& conditions) {
  for (const Polynomial& condition : conditions)
    if (!isAssumed(condition)) evaluator_.assumptions.clauses.push_back({condition});
}

std::optional<Polynomial> Corners::bound(const Polynomial& value, int side, int level,
                                         Conditions& conditions) {
  if (symbols_.levelOf(value) <= level) return value;
  const int v = innermostOf(value);
  const Polynomial slope = value.coefficientOf(v);
  const int direction = contains(slope.symbols(), v) ? 0 : side * signOf(slope, conditions, 0);
  const Symbol& symbol = symbols_[v];
  std::vector<Polynomial> corners;
  if (symbol.extremum == -direction) corners = symbol.choices;
  if (const auto& corner = direction > 0 ? symbol.greatest : symbol.least) corners = {*corner};
  for (const Polynomial& corner : direction != 0 ? corners : std::vector<Polynomial>())
    if (auto found = bound(value.substituted(v, corner), side, level, conditions)) return found;
  return std::nullopt;
}

} // namespace polyloom::extract
