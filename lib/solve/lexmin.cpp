#include "solve/lexmin.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

/// Numbers handled for one unit of budget.
constexpr int numbersPerOperation = 16;

/// Whether `a / aScale` is lexicographically less than `b / bScale`, for positive scales.
bool isLess(const Vector& a, const Int& aScale, const Vector& b, const Int& bScale) {
  for (int v = 0; v < count(a); ++v) {
    if (a[v].isZero() && b[v].isZero()) continue;
    const auto order = a[v] * bScale <=> b[v] * aScale;
    if (std::is_neq(order)) return std::is_lt(order);
  }
  return false;
}

void reduce(Vector& numerators, Int& denominator) {
  Int divisor = denominator;
  for (const Int& numerator : numerators) {
    if (divisor.isUnit()) return;
    if (!numerator.isZero()) divisor = gcd(divisor, numerator);
  }
  for (Int& numerator : numerators)
    if (!numerator.isZero()) numerator = floorDiv(numerator, divisor);
  denominator = floorDiv(denominator, divisor);
}

} // namespace

Lexmin::Lexmin(int variables) : point_{Vector(variables)}, edges_(variables, point_) {
  for (int v = 0; v < variables; ++v) {
    edges_[v].numerators[v] = 1;
    addInequality({{v, 1}});
  }
}

void Lexmin::addInequality(const Terms& terms, const Int& constant) {
  inequalities_.push_back({count(terms_), count(terms_) + count(terms), constant});
  terms_.insert(terms_.end(), terms.begin(), terms.end());
}

void Lexmin::addEquality(const Terms& terms, const Int& constant) {
  addInequality(terms, constant);
  Terms opposite = terms;
  for (Term& term : opposite) term.coefficient = -term.coefficient;
  addInequality(opposite, -constant);
}

std::optional<Vector> Lexmin::solve(Budget& budget) {
  for (;;) {
    std::optional<Row> row = violatedInequality(budget);
    if (!row) row = cut();
    if (!row) return point_.numerators;
    const std::optional<int> edge = cheapestEdge(*row);
    if (!edge) return std::nullopt;
    pivot(*row, *edge, budget);
  }
}

Int Lexmin::slope(const Inequality& inequality, const Column& column) const {
  Int sum;
  for (int t = inequality.first; t < inequality.last; ++t) {
    const Int& entry = column.numerators[terms_[t].variable];
    if (!entry.isZero()) sum += terms_[t].coefficient * entry;
  }
  return sum;
}

/// Most inequalities are never violated, so their rows are computed only when they are.
std::optional<Lexmin::Row> Lexmin::violatedInequality(Budget& budget) {
  std::optional<Row> row;
  std::int64_t numbers = 0;
  for (int checked = 0; checked < count(inequalities_) && !row; ++checked) {
    if (nextToCheck_ == count(inequalities_)) nextToCheck_ = 0;
    const Inequality& inequality = inequalities_[nextToCheck_++];
    const std::int64_t length = inequality.last - inequality.first + 1;
    numbers += length;
    Int value = slope(inequality, point_) + inequality.constant * point_.denominator;
    if (value.sign() >= 0) continue;
    row = Row{std::move(value), {}};
    row->slopes.reserve(edges_.size());
    for (const Column& edge : edges_) row->slopes.push_back(slope(inequality, edge));
    numbers += length * count(edges_);
  }
  budget.spend(1 + numbers / numbersPerOperation);
  return row;
}

/// If the first fractional variable is `x = p + Σ t_e s_e` with integers `s_e >= 0`, then
/// `Σ frac(t_e) s_e - frac(-p)` is an integer above -1, so it is not negative. A pivot on this cut
/// raises an earlier variable, or x to the next integer at least, which is why the method ends.
std::optional<Lexmin::Row> Lexmin::cut() const {
  if (point_.denominator.isUnit()) return std::nullopt;
  for (int v = 0; v < count(edges_); ++v) {
    const Int fraction = floorMod(-point_.numerators[v], point_.denominator);
    if (fraction.isZero()) continue;
    Row row{-fraction, {}};
    for (const Column& edge : edges_)
      row.slopes.push_back(floorMod(edge.numerators[v], edge.denominator));
    return row;
  }
  return std::nullopt;
}

/// The edge along which `row` reaches zero at the least point.
std::optional<int> Lexmin::cheapestEdge(const Row& row) const {
  std::optional<int> best;
  for (int e = 0; e < count(edges_); ++e)
    if (row.slopes[e].sign() > 0 && (!best || isLess(edges_[e].numerators, row.slopes[e],
                                                     edges_[*best].numerators, row.slopes[*best])))
      best = e;
  return best;
}

/// Moves along `edge` until `row` is zero, and turns the other edges so that they keep it so.
void Lexmin::pivot(const Row& row, int edge, Budget& budget) {
  const Int& rate = row.slopes[edge];
  const Vector& along = edges_[edge].numerators;
  std::int64_t numbers = 0;
  const auto cancel = [&](Column& column, const Int& amount) {
    if (!rate.isUnit())
      for (Int& numerator : column.numerators) numerator *= rate;
    for (int v = 0; v < count(along); ++v)
      if (!along[v].isZero()) column.numerators[v] -= amount * along[v];
    column.denominator *= rate;
    reduce(column.numerators, column.denominator);
    numbers += count(along) * (column.denominator.isSmall() ? 1 : numbersPerOperation);
  };
  cancel(point_, row.value);
  for (int e = 0; e < count(edges_); ++e)
    if (e != edge && !row.slopes[e].isZero()) cancel(edges_[e], row.slopes[e]);
  edges_[edge].denominator = rate;
  reduce(edges_[edge].numerators, edges_[edge].denominator);
  // The pivot is complete by now, so running out of budget leaves a problem that can go on.
  budget.spend(numbers / numbersPerOperation);
}

} // namespace polyloom
