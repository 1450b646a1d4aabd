#include "sets/quasi.hpp"

#include <algorithm>

namespace polyloom {

Quasi::Quasi() = default;
Quasi::Quasi(Affine value) : affine(std::move(value)) {}

bool Quasi::isAffine() const {
  return floors.empty();
}

bool Quasi::isConstant() const {
  return isAffine() && affine.isConstant();
}

bool Quasi::uses(int v) const {
  return affine.uses(v) ||
         std::ranges::any_of(floors, [v](const Floor& floor) { return floor.numerator.uses(v); });
}

int Quasi::size() const {
  int size = affine.size();
  for (const Floor& floor : floors) size = std::max(size, floor.numerator.size());
  return size;
}

int Quasi::floorCount() const {
  int total = 0;
  for (const Floor& floor : floors) total += 1 + floor.numerator.floorCount();
  return total;
}

Quasi Quasi::renumbered(const std::vector<int>& where) const {
  Quasi result = affine.renumbered(where);
  for (const Floor& floor : floors)
    result.floors.push_back({floor.factor, floor.numerator.renumbered(where), floor.divisor});
  return result;
}

Quasi Quasi::composed(const std::vector<Quasi>& values) const {
  Quasi result = Affine(affine.constant());
  for (int v = 0; v < affine.size(); ++v)
    if (affine.uses(v)) result = std::move(result) + affine[v] * values[v];
  for (const Floor& floor : floors)
    result = result + floor.factor * floorDiv(floor.numerator.composed(values), floor.divisor);
  return result;
}

Int Quasi::at(const std::vector<Int>& point) const {
  Int sum = affine.at(point);
  for (const Floor& floor : floors)
    sum += floor.factor * floorDiv(floor.numerator.at(point), floor.divisor);
  return sum;
}

std::string Quasi::str(const std::vector<std::string>& names) const {
  if (isAffine()) return affine.str(names);
  std::string text = affine.isZero() ? "" : affine.str(names);
  for (const Floor& floor : floors) {
    if (!text.empty()) text += floor.factor.sign() < 0 ? " - " : " + ";
    if (text.empty() && floor.factor.sign() < 0) text += "-";
    if (!floor.factor.isUnit()) text += abs(floor.factor).str() + "*";
    const std::string numerator = floor.numerator.str(names);
    const bool isSum = numerator.find_first_of(" -") != std::string::npos;
    text += "floor(" + (isSum ? "(" + numerator + ")" : numerator);
    text += "/" + floor.divisor.str() + ")";
  }
  return text;
}

bool operator==(const Quasi& a, const Quasi& b) {
  if (a.affine != b.affine || a.floors.size() != b.floors.size()) return false;
  return (a - b).isAffine();
}

Quasi operator+(Quasi a, const Quasi& b) {
  a.affine += b.affine;
  for (const Quasi::Floor& floor : b.floors) {
    const auto same = std::ranges::find_if(a.floors, [&floor](const Quasi::Floor& other) {
      return other.divisor == floor.divisor && other.numerator == floor.numerator;
    });
    if (same == a.floors.end()) {
      a.floors.push_back(floor);
      continue;
    }
    same->factor += floor.factor;
    if (same->factor.isZero()) a.floors.erase(same);
  }
  return a;
}

Quasi operator-(Quasi a, const Quasi& b) {
  return std::move(a) + -b;
}

Quasi operator+(Quasi a, const Int& b) {
  a.affine.setConstant(a.affine.constant() + b);
  return a;
}

Quasi operator-(Quasi a, const Int& b) {
  return std::move(a) + -b;
}

Quasi operator*(const Int& factor, Quasi a) {
  if (factor.isZero()) return {};
  a.affine *= factor;
  for (Quasi::Floor& floor : a.floors) floor.factor *= factor;
  return a;
}

Quasi operator-(Quasi a) {
  return Int(-1) * std::move(a);
}

// floor((g·x + c) / (g·d)) = floor((x + floor(c / g)) / d), so a common factor g cancels.
Quasi floorDiv(const Quasi& numerator, const Int& divisor) {
  Int common = gcd(numerator.affine.content(), divisor);
  for (const Quasi::Floor& floor : numerator.floors) common = gcd(common, floor.factor);
  Quasi reduced = numerator;
  reduced.affine.divide(common);
  for (Quasi::Floor& floor : reduced.floors) floor.factor = floorDiv(floor.factor, common);
  if (common == divisor) return reduced;
  Quasi result;
  result.floors.push_back({1, std::move(reduced), floorDiv(divisor, common)});
  return result;
}

Quasi floorMod(const Quasi& numerator, const Int& divisor) {
  return numerator - divisor * floorDiv(numerator, divisor);
}

std::vector<Conjunction> negated(const Conjunction& condition) {
  std::vector<Conjunction> result;
  Conjunction before;
  // The pieces must not depend on the order in which a text lists the constraints.
  Conjunction sorted = condition;
  std::ranges::stable_sort(sorted, {}, [](const Constraint& own) { return own.value.affine; });
  for (const Constraint& constraint : sorted) {
    result.emplace_back(before).push_back({-constraint.value - 1});
    if (constraint.isEquality) result.emplace_back(before).push_back({constraint.value - 1});
    before.push_back(constraint);
  }
  return result;
}

Conjunction renumbered(Conjunction condition, const std::vector<int>& where) {
  for (Constraint& constraint : condition) constraint.value = constraint.value.renumbered(where);
  return condition;
}

} // namespace polyloom
