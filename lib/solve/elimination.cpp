#include "solve/elimination.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

/// The variable from `first` on with the smallest coefficient in `row`, or -1.
int smallestTerm(const Affine& row, int first) {
  int best = -1;
  for (int v = row.size() - 1; v >= first; --v) {
    if (row[v].isUnit()) return v;
    if (row.uses(v) && (best < 0 || abs(row[v]) < abs(row[best]))) best = v;
  }
  return best;
}

/// Changes the existential variables unimodularly, by Euclid's algorithm, until one of them has a
/// unit coefficient in equality `e` or is the only one in it. Returns that variable, or -1.
int isolateVariable(System& system, int e, int first) {
  while (true) {
    const Affine& row = system.equalities[e];
    const int pivot = smallestTerm(row, first);
    if (pivot < 0 || row[pivot].isUnit()) return pivot;
    Affine change = Affine::variable(pivot);
    bool isAlone = true;
    for (int v = first; v < row.size(); ++v) {
      if (v == pivot || !row.uses(v)) continue;
      change.set(v, -floorDiv(row[v], row[pivot]));
      isAlone = false;
    }
    if (isAlone) return pivot;
    system.substitute(pivot, change);
  }
}

/// Brings the other numbers of a stride `m·v + f = 0` into (-m/2, m/2].
void reduceStride(Affine& row, int v) {
  const Int modulus = abs(row[v]);
  const auto reduced = [&modulus](const Int& value) {
    const Int rest = floorMod(value, modulus);
    return rest * 2 > modulus ? rest - modulus : rest;
  };
  for (int other = 0; other < v; ++other) row.set(other, reduced(row[other]));
  row.setConstant(reduced(row.constant()));
}

/// From `b·v + l >= 0` and `-a·v + u >= 0` follows `a·l + b·u >= 0`. An integer v is certain to fit
/// between them if `a·l + b·u >= (a - 1)(b - 1)`.
Affine combine(const Affine& lower, const Affine& upper, int v, Shadow shadow) {
  const Int& b = lower[v];
  const Int a = -upper[v];
  Affine row = lower;
  if (a != 1) row *= a;
  row.addMultiple(b, upper);
  if (shadow == Shadow::Dark) row.setConstant(row.constant() - (a - 1) * (b - 1));
  return row;
}

/// Whether every pair of bounds on `v` gives the same integer constraint in both shadows.
bool shadowsAgree(const System& system, int v) {
  for (const Affine& lower : system.inequalities) {
    if (lower[v] <= 1) continue;
    for (const Affine& upper : system.inequalities) {
      if (upper[v] >= -1) continue;
      const Affine real = combine(lower, upper, v, Shadow::Real);
      const Int dark = real.constant() - (-upper[v] - 1) * (lower[v] - 1);
      const Int content = real.content();
      const bool agree = content.isZero()
                             ? dark.sign() >= 0
                             : floorDiv(dark, content) == floorDiv(real.constant(), content);
      if (!agree) return false;
    }
  }
  return true;
}

/// How many parallel planes next to each bound of `v` on the side `sign` may hold a solution that
/// the dark shadow misses (Pugh, 1991).
std::vector<Int> splinterCounts(const System& system, int v, int sign) {
  Int steepest = 1;
  for (const Affine& row : system.inequalities) steepest = std::max(steepest, row[v] * -sign);
  std::vector<Int> counts;
  for (const Affine& row : system.inequalities) {
    const Int b = row[v] * sign;
    counts.push_back(b > 1 ? floorDiv(steepest * b - steepest - b, steepest) + 1 : Int());
  }
  return counts;
}

Int total(const std::vector<Int>& counts) {
  return std::accumulate(counts.begin(), counts.end(), Int());
}

} // namespace

void cancel(Affine& row, int v, const Affine& equality) {
  if (!row.uses(v)) return;
  const Int factor = row[v] * -equality[v].sign();
  if (!equality[v].isUnit()) row *= abs(equality[v]);
  row.addMultiple(factor, equality);
}

bool eliminateEqualities(System& system, int first) {
  for (bool changed = true; changed;) {
    if (!system.normalize()) return false;
    changed = false;
    for (int e = 0; e < count(system.equalities); ++e) {
      const int v = isolateVariable(system, e, first);
      if (v < 0) continue;
      Affine equality = std::exchange(system.equalities[e], Affine());
      changed = changed || equality[v].isUnit() || system.uses(v);
      for (Affine& row : system.equalities) cancel(row, v, equality);
      for (Affine& row : system.inequalities) cancel(row, v, equality);
      if (equality[v].isUnit()) continue;
      reduceStride(equality, v);
      changed = changed || equality.content() != 1;
      system.equalities[e] = std::move(equality);
    }
  }
  return true;
}

void eliminate(System& system, int v, Shadow shadow) {
  std::vector<Affine>& rows = system.inequalities;
  std::vector<Affine> bounds;
  bounds.reserve(rows.size());
  int kept = 0;
  for (Affine& row : rows) {
    if (row.uses(v))
      bounds.push_back(std::move(row));
    else
      std::swap(rows[kept++], row);
  }
  rows.resize(kept);
  for (const Affine& lower : bounds) {
    if (lower[v].sign() < 0) continue;
    for (const Affine& upper : bounds)
      if (upper[v].sign() < 0) rows.push_back(combine(lower, upper, v, shadow));
  }
}

std::optional<Candidate> cheapestVariable(const System& system, int first) {
  struct Side {
    int bounds = 0;
    bool isSteep = false;
  };
  const int width = system.width();
  if (width <= first) return std::nullopt;
  std::vector<std::pair<Side, Side>> sides(width);
  for (const Affine& row : system.inequalities) {
    for (int v = first; v < row.size(); ++v) {
      if (!row.uses(v)) continue;
      Side& side = row[v].sign() > 0 ? sides[v].first : sides[v].second;
      ++side.bounds;
      side.isSteep = side.isSteep || !row[v].isUnit();
    }
  }
  std::optional<Candidate> best;
  for (int v = width - 1; v >= first; --v) {
    const auto& [lower, upper] = sides[v];
    if (lower.bounds + upper.bounds == 0) continue;
    if (std::ranges::any_of(system.equalities, [v](const Affine& row) { return row.uses(v); }))
      continue;
    const int growth = lower.bounds * upper.bounds - lower.bounds - upper.bounds;
    if (best && best->isExact && best->growth <= growth) continue;
    const bool isExact = !lower.isSteep || !upper.isSteep || shadowsAgree(system, v);
    if (!best || (isExact != best->isExact ? isExact : growth < best->growth))
      best = Candidate{v, isExact, growth};
  }
  return best;
}

std::vector<System> splinters(const System& system, int v, Budget& budget) {
  const std::vector<Int> counts =
      std::min(splinterCounts(system, v, 1), splinterCounts(system, v, -1),
               [](const auto& a, const auto& b) { return total(a) < total(b); });
  const Int cost = total(counts) * count(system.inequalities);
  budget.spend(std::min(cost, Int(budget.left() + 1)).small());
  std::vector<System> result;
  for (int r = 0; r < count(counts); ++r) {
    for (Int offset = 0; offset < counts[r]; offset += 1) {
      result.push_back(system);
      result.back().equalities.push_back(system.inequalities[r] - offset);
    }
  }
  return result;
}

} // namespace polyloom
