#include "sets/polyhedron.hpp"

#include "solve/elimination.hpp"
#include "support/ranges.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t emptinessBudget = 300'000;
/// Elimination prunes a system with more inequalities than this before it goes on.
constexpr int pruneAbove = 40;
/// If a step would still add more than this, a shadow drops the variable's bounds instead.
constexpr int greatestGrowth = 400;

/// Nothing if the budget runs out.
std::optional<bool> isSolvable(System system) {
  try {
    Budget budget(emptinessBudget);
    return hasIntegerSolution(std::move(system), budget);
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
}

bool mayHold(System system, Affine inequality) {
  system.inequalities.push_back(std::move(inequality));
  return isSolvable(std::move(system)).value_or(true);
}

/// Whether `row` bounds some variable on a side on which `others` leave it free.
bool isObviouslyNeeded(const Affine& row, const System& others) {
  for (int v = 0; v < row.size(); ++v) {
    if (!row.uses(v)) continue;
    const auto sameSide = [&](const Affine& other) { return other[v].sign() == row[v].sign(); };
    const auto fixes = [v](const Affine& other) { return other.uses(v); };
    if (std::ranges::none_of(others.inequalities, sameSide) &&
        std::ranges::none_of(others.equalities, fixes))
      return true;
  }
  return false;
}

bool follows(const Affine& row, const System& others) {
  const auto isTighter = [&row](const Affine& other) {
    return other.hasSameTerms(row) && other.constant() <= row.constant();
  };
  if (std::ranges::any_of(others.inequalities, isTighter)) return true;
  return !isObviouslyNeeded(row, others) && !mayHold(others, -row - 1);
}

/// Removes those of the first `length` inequalities that the rest of the system implies, and
/// returns how many of them remain.
int dropImpliedInequalities(System& system, int length) {
  std::vector<Affine>& rows = system.inequalities;
  for (int r = length - 1; r >= 0; --r) {
    Affine row = std::exchange(rows[r], Affine());
    if (follows(row, system)) {
      rows.erase(rows.begin() + r);
      --length;
    } else {
      rows[r] = std::move(row);
    }
  }
  return length;
}

/// Eliminates the variables from `first` on, leaving a system that holds the projection.
System realShadow(System system, int first) {
  while (eliminateEqualities(system, first)) {
    std::erase_if(system.equalities, [first](const Affine& row) { return row.size() > first; });
    std::optional<Candidate> next = cheapestVariable(system, first);
    if (next && next->growth > 0 && count(system.inequalities) + next->growth > pruneAbove) {
      dropImpliedInequalities(system, count(system.inequalities));
      next = cheapestVariable(system, first);
    }
    if (!next) break;
    const int v = next->variable;
    if (next->growth > greatestGrowth)
      std::erase_if(system.inequalities, [v](const Affine& row) { return row.uses(v); });
    eliminate(system, v, Shadow::Real);
  }
  return system;
}

/// The value of `v` of least magnitude for which `system` has a solution.
std::optional<Int> smallestValue(const System& system, int v) {
  const Affine x = Affine::variable(v);
  const auto fits = [&](const Int& radius) {
    System boxed = system;
    boxed.inequalities.push_back(x + radius);
    boxed.inequalities.push_back(-x + radius);
    return isSolvable(std::move(boxed)).value_or(false);
  };
  Int tooSmall = -1;
  Int enough = 0;
  for (; !fits(enough); enough = enough * 2 + 1) {
    if (enough > Int::powerOfTwo(80)) return std::nullopt;
    tooSmall = enough;
  }
  while (enough - tooSmall > 1) {
    const Int middle = floorDiv(enough + tooSmall, 2);
    (fits(middle) ? enough : tooSmall) = middle;
  }
  for (const Int& value : {enough, -enough}) {
    System fixed = system;
    fixed.equalities.push_back(x - value);
    if (isSolvable(std::move(fixed)).value_or(false)) return value;
  }
  return std::nullopt;
}

} // namespace

Polyhedron::Polyhedron(int dims, System system)
    : dims_(dims), locals_(std::max(system.width() - dims, 0)), system_(std::move(system)) {}

Affine Polyhedron::lower(const Quasi& value) {
  Affine result = value.affine;
  for (const Quasi::Floor& floor : value.floors) {
    const Affine numerator = lower(floor.numerator);
    // q = floor(e / d) is 0 <= e - d·q <= d - 1. A local that is already so defined serves again.
    const auto remainder = [&](int q) { return numerator - Affine::variable(q, floor.divisor); };
    const auto slack = [&](int q) { return -remainder(q) + (floor.divisor - 1); };
    const auto defines = [&](const Affine& row) {
      const int q = row.size() - 1;
      return q >= std::max(dims_, numerator.size()) && row[q] == -floor.divisor &&
             row == remainder(q) && contains(system_.inequalities, slack(q));
    };
    const auto known = std::ranges::find_if(system_.inequalities, defines);
    const bool isNew = known == system_.inequalities.end();
    const int q = isNew ? addLocal() : known->size() - 1;
    if (isNew) append(system_.inequalities, {remainder(q), slack(q)});
    result.set(q, result[q] + floor.factor);
  }
  return result;
}

void Polyhedron::addInequality(const Quasi& value) {
  Affine row = lower(value);
  system_.inequalities.push_back(std::move(row));
}

void Polyhedron::addEquality(const Quasi& value) {
  Affine row = lower(value);
  system_.equalities.push_back(std::move(row));
}

void Polyhedron::add(const Conjunction& condition) {
  for (const Constraint& constraint : condition)
    constraint.isEquality ? addEquality(constraint.value) : addInequality(constraint.value);
}

void Polyhedron::intersect(const Polyhedron& other) {
  std::vector<int> where = consecutive(0, other.dims_);
  append(where, consecutive(dims_ + locals_, other.locals_));
  System more = other.locals_ == 0 ? other.system_ : other.system_.renumbered(where);
  locals_ += other.locals_;
  append(system_.equalities, std::move(more.equalities));
  append(system_.inequalities, std::move(more.inequalities));
}

Polyhedron Polyhedron::moved(int dims, const std::vector<int>& where) const {
  Polyhedron result(dims);
  std::vector<int> places(dims_ + locals_);
  for (int v = 0; v < count(places); ++v)
    places[v] = v < dims_ && where[v] >= 0 ? where[v] : result.addLocal();
  result.system_ = system_.renumbered(places);
  return result;
}

Polyhedron Polyhedron::extended(int dims) const {
  return locals_ == 0 ? Polyhedron(dims, system_) : moved(dims, consecutive(0, dims_));
}

Polyhedron Polyhedron::projected(int dims) const {
  Polyhedron result(dims, system_);
  result.simplify();
  return result;
}

Polyhedron Polyhedron::shadow() const {
  return {dims_, realShadow(system_, dims_)};
}

bool Polyhedron::isIntegerEmpty() const {
  return !isSolvable(system_).value_or(true);
}

bool Polyhedron::allows(const Quasi& value) const {
  if (value.isConstant() && value.affine.constant().sign() < 0) return false;
  Polyhedron narrowed = *this;
  narrowed.addInequality(value);
  return isSolvable(std::move(narrowed.system_)).value_or(true);
}

bool Polyhedron::implies(const Quasi& value) const {
  if (value.isAffine() && contains(system_.inequalities, value.affine)) return true;
  return !allows(-value - 1);
}

bool Polyhedron::implies(const Constraint& constraint) const {
  return implies(constraint.value) && (!constraint.isEquality || implies(-constraint.value));
}

std::optional<std::vector<Int>> Polyhedron::samplePoint() const {
  if (!isSolvable(system_).value_or(false)) return std::nullopt;
  System rest = system_;
  std::vector<Int> point;
  for (int v = 0; v < dims_; ++v) {
    const std::optional<Int> value = smallestValue(rest, v);
    if (!value) return std::nullopt;
    rest.substitute(v, Affine(*value));
    point.push_back(*value);
  }
  return point;
}

std::optional<Int> Polyhedron::upperBound(const Quasi& value) const {
  if (value.isConstant()) return value.affine.constant();
  const std::vector<int> shifted = consecutive(1, dims_);
  Polyhedron graph = moved(dims_ + 1, shifted);
  graph.addEquality(value.renumbered(shifted) - Affine::variable(0));
  const System range = realShadow(std::move(graph.system_), 1);
  if (!range.equalities.empty()) return -range.equalities[0].constant();
  for (const Affine& row : range.inequalities)
    if (row[0].sign() <= 0) return row.constant();
  return std::nullopt;
}

std::optional<Int> Polyhedron::lowerBound(const Quasi& value) const {
  const std::optional<Int> opposite = upperBound(-value);
  return opposite ? std::optional(-*opposite) : std::nullopt;
}

bool Polyhedron::simplify() {
  bool consistent = false;
  while ((consistent = eliminateEqualities(system_, dims_))) {
    const std::optional<Candidate> next = cheapestVariable(system_, dims_);
    if (!next || !next->isExact || next->growth > pruneAbove) break;
    eliminate(system_, next->variable, Shadow::Real);
  }
  std::vector<int> where = consecutive(0, dims_);
  int used = 0;
  for (int v = dims_; v < dims_ + locals_; ++v)
    where.push_back(system_.uses(v) ? dims_ + used++ : -1);
  if (used > 0 && used < locals_) system_ = system_.renumbered(where);
  locals_ = used;
  return consistent;
}

void Polyhedron::removeRedundant() {
  *this = gist(Polyhedron(0));
}

Polyhedron Polyhedron::gist(const Polyhedron& context) const {
  Polyhedron result = *this;
  if (!result.simplify()) return result;
  Polyhedron both = result;
  both.intersect(context);
  System& own = result.system_;
  own.inequalities.resize(dropImpliedInequalities(both.system_, count(own.inequalities)));
  std::copy_n(both.system_.inequalities.begin(), own.inequalities.size(), own.inequalities.begin());
  for (int e = count(own.equalities) - 1; e >= 0; --e) {
    const Affine row = std::exchange(both.system_.equalities[e], Affine());
    Quasi mustVanish = row;
    if (const int last = row.size() - 1; last >= dims_) // a stride
      mustVanish = floorMod(row - Affine::variable(last, row[last]), abs(row[last]));
    if (both.implies(Constraint{mustVanish, true}))
      own.equalities.erase(own.equalities.begin() + e);
    else
      both.system_.equalities[e] = row;
  }
  if (result.locals_ > 0) result.simplify();
  return result;
}

Polyhedron Polyhedron::where(const Conjunction& condition) const {
  Polyhedron part = *this;
  part.add(condition);
  return part;
}

Polyhedron Polyhedron::intersected(const Polyhedron& other) const {
  Polyhedron both = *this;
  both.intersect(other);
  return both;
}

Polyhedron Polyhedron::dropped(int first, int length) const {
  std::vector<int> where = consecutive(0, dims_ - length);
  where.insert(where.begin() + first, length, -1);
  return moved(dims_ - length, where);
}

// A ray is a solution other than zero of the constraints without their constants and parameters.
bool Polyhedron::hasRay(int parameters, int first) const {
  System cone = system_;
  for (Affine& equality : cone.equalities) equality.setConstant(0);
  for (Affine& inequality : cone.inequalities) inequality.setConstant(0);
  for (int p = 0; p < parameters; ++p) cone.substitute(p, Affine());
  const Polyhedron rays(dims_, std::move(cone));
  return std::ranges::any_of(consecutive(first, dims_ - first), [&](int v) {
    return rays.allows(Affine::variable(v) - 1) || rays.allows(Affine::variable(v, -1) - 1);
  });
}

std::vector<Affine> Polyhedron::halfSpaces() const {
  std::vector<Affine> rows = system_.inequalities;
  for (const Affine& row : system_.equalities) append(rows, {row, -row});
  return rows;
}

} // namespace polyloom
