#include "solve/elimination.hpp"
#include "solve/lexmin.hpp"
#include "support/ranges.hpp"

#include <bit>

namespace polyloom {
namespace {

/// An exact step that adds no more inequalities than this is cheaper than the simplex method.
constexpr int cheapGrowth = 20;
/// What the simplex method may spend on each inequality. Its cuts need not end.
constexpr std::int64_t simplexBudget = 150;
/// How much dearer a row is if it has a number that needs GMP.
constexpr int bigNumberCost = 30;

/// Nothing if it does not decide soon. Each variable is `y - z`, with one `z >= 0` for all.
std::optional<bool> bySimplex(const System& inequalities, Budget& budget) {
  std::vector<int> places(inequalities.width());
  int variables = 1;
  for (int v = 0; v < count(places); ++v)
    if (inequalities.uses(v)) places[v] = variables++;
  Lexmin problem(variables);
  Lexmin::Terms terms;
  for (const Affine& row : inequalities.inequalities) {
    terms.assign(1, {});
    for (int v = 0; v < row.size(); ++v) {
      if (!row.uses(v)) continue;
      terms.push_back({places[v], row[v]});
      terms[0].coefficient -= row[v];
    }
    problem.addInequality(terms, row.constant());
  }
  const std::int64_t allowance = simplexBudget * count(inequalities.inequalities);
  Budget own(allowance);
  std::optional<bool> answer;
  try {
    answer = problem.solve(own).has_value();
  } catch (const OutOfBudget&) {
    answer.reset();
  }
  budget.spend(allowance - own.left());
  return answer;
}

/// Drops the inequalities on variables that are bounded on one side only, since those can always
/// be met. Most variables go this way, and no new row arises.
void dropOneSided(std::vector<Affine>& rows) {
  constexpr int bits = 64;
  while (true) {
    std::uint64_t below = 0;
    std::uint64_t above = 0;
    for (const Affine& row : rows)
      for (int v = 0; v < std::min(row.size(), bits); ++v)
        if (row.uses(v)) (row[v].sign() > 0 ? below : above) |= std::uint64_t{1} << v;
    const std::uint64_t oneSided = below ^ above;
    if (oneSided == 0) return;
    std::erase_if(rows, [oneSided](const Affine& row) {
      for (std::uint64_t rest = oneSided; rest != 0; rest &= rest - 1)
        if (row.uses(std::countr_zero(rest))) return true;
      return false;
    });
  }
}

std::int64_t costOfRow(const System& system) {
  const auto isSmall = [](const Affine& row) { return row[row.size() - 1].isSmall(); };
  return std::ranges::all_of(system.inequalities, isSmall) ? 1 : bigNumberCost;
}

} // namespace

// With all variables existential, `eliminateEqualities` leaves no equality.
bool hasIntegerSolution(System system, Budget& budget) {
  bool hasTriedSimplex = false;
  while (true) {
    if (system.equalities.empty()) dropOneSided(system.inequalities);
    if (!eliminateEqualities(system, 0)) return false;
    dropOneSided(system.inequalities);
    const std::optional<Candidate> next = cheapestVariable(system, 0);
    if (!next) return true;
    if ((!next->isExact || next->growth > cheapGrowth) && !std::exchange(hasTriedSimplex, true))
      if (const std::optional<bool> answer = bySimplex(system, budget)) return *answer;
    budget.spend(costOfRow(system) * (count(system.inequalities) + std::max(next->growth, 0)));
    if (next->isExact) {
      eliminate(system, next->variable, Shadow::Real);
      continue;
    }
    const auto shadowHasSolution = [&](Shadow shadow) {
      System rest = system;
      eliminate(rest, next->variable, shadow);
      return hasIntegerSolution(std::move(rest), budget);
    };
    if (shadowHasSolution(Shadow::Dark)) return true;
    if (!shadowHasSolution(Shadow::Real)) return false;
    for (System& splinter : splinters(system, next->variable, budget))
      if (hasIntegerSolution(std::move(splinter), budget)) return true;
    return false;
  }
}

} // namespace polyloom
