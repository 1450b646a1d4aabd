#include "symbolic/assumptions.hpp"

#include "support/ranges.hpp"

namespace polyloom {

bool Assumptions::assume(const std::vector<Need>& needs, const Cases& domain) {
  // A multiplier beyond this is a hash function's, which is meant to wrap around.
  const Int largestMultiplier = Int::powerOfTwo(24);
  std::vector<Clause> found;
  for (const Need& need : needs) {
    const Cases where = symbols_.intersection(domain, need.when);
    const Polynomial value = symbols_.resolved(need.value, where);
    if (!symbols_.isKnown(value) ||
        (value - value.constant()).largestCoefficient() > largestMultiplier)
      return false;
    if (value.degree() > 1) {
      if (!assumeAtCorners(value, where, found)) return false;
      continue;
    }
    const std::optional<Cases> negative = symbols_.whereNonNegative(-value - 1);
    if (!negative) return false;
    for (const Conjunction& bad : symbols_.intersection(where, *negative)) exclude(bad, found);
  }
  if (!leavesWork(found, domain)) return false;
  for (const Clause& clause : found) addOnce(clauses, clause);
  return true;
}

std::vector<Assumptions::Clause> Assumptions::strongest() const {
  const auto implies = [](const Clause& a, const Clause& b) {
    return std::ranges::all_of(a, [&](const Polynomial& x) {
      return std::ranges::any_of(
          b, [&](const Polynomial& y) { return (y - x).isConstant() && (y - x).constant() >= 0; });
    });
  };
  std::vector<Clause> kept;
  for (const Clause& clause : clauses) {
    if (std::ranges::any_of(kept, [&](const Clause& x) { return implies(x, clause); })) continue;
    std::erase_if(kept, [&](const Clause& x) { return implies(clause, x); });
    kept.push_back(clause);
  }
  return kept;
}

Conjunction Assumptions::rangesOf(const std::vector<int>& symbols) const {
  Conjunction ranges;
  for (const int v : symbols) {
    const Type& type = symbols_[v].type;
    if (type.bytes < 8 || type.kind == Type::Kind::Unsigned)
      ranges.push_back({Affine::variable(v) - leastOf(type)});
    if (type.bytes < 8) ranges.push_back({Affine::variable(v, -1) + greatestOf(type)});
  }
  return ranges;
}

/// Rules out the parameters for which `bad` has a point.
void Assumptions::exclude(const Conjunction& bad, std::vector<Clause>& found) const {
  std::vector<int> parameters = symbolsIn({bad});
  std::erase_if(parameters, [this](int v) { return symbols_[v].level > 0; });
  const Set ranges = symbols_.toSet({rangesOf(parameters)}, parameters);
  const Set wrong = symbols_.toSet({bad}, parameters);
  if (wrong.intersected(ranges).pieces().empty()) return;
  const Polyhedron shadow = wrong.pieces()[0].shadow().gist(ranges.pieces()[0]);
  Clause clause;
  for (const Affine& row : shadow.system().inequalities)
    clause.emplace_back(-row.renumbered(parameters) - 1);
  for (const Affine& row : shadow.system().equalities)
    for (const int sign : {1, -1}) clause.emplace_back(sign * row.renumbered(parameters) - 1);
  addOnce(found, clause);
}

/// Whether `domain` may have a point while all of `found` hold.
bool Assumptions::leavesWork(const std::vector<Clause>& found, Cases domain) const {
  constexpr int mostCases = 64;
  for (const Clause& clause : found) {
    if (!clause.empty() && clause[0].degree() > 1) continue;
    Cases allowed;
    for (const Polynomial& value : clause) {
      const std::optional<Cases> cases = symbols_.whereNonNegative(value);
      append(allowed, cases.value_or(always()));
    }
    domain = symbols_.intersection(domain, allowed);
    if (domain.empty() || count(domain) > mostCases) return false;
  }
  return true;
}

/// What is linear in a counter is least at one of the counter's bounds.
bool Assumptions::assumeAtCorners(const Polynomial& value, const Cases& domain,
                                  std::vector<Clause>& found) {
  constexpr int mostCorners = 64;
  const auto isNonNegative = [&](const Polynomial& sum) {
    return std::ranges::all_of(sum.terms(), [&](const auto& term) {
      return term.second.sign() > 0 && std::ranges::all_of(term.first, [&](int v) {
               return symbols_.provesNonNegative(Polynomial::of(v), domain);
             });
    });
  };
  if (isNonNegative(value)) return true;
  const int level = symbols_.levelOf(value);
  if (level == 0) {
    found.push_back({value});
    return !value.isConstant() && count(found) <= mostCorners;
  }
  const std::vector<int> used = value.symbols();
  const int v = *std::ranges::find(used, level, [this](int x) { return symbols_[x].level; });
  const Symbol& counter = symbols_[v];
  const Polynomial slope = value.coefficientOf(v);
  if (contains(slope.symbols(), v)) return false;
  const auto holdsAt = [&](const std::optional<Polynomial>& bound) {
    return bound && assumeAtCorners(value.substituted(v, *bound), domain, found);
  };
  return (isNonNegative(-slope) || holdsAt(counter.least)) &&
         (isNonNegative(slope) || holdsAt(counter.greatest));
}

} // namespace polyloom
