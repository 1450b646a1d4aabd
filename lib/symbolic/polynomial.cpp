#include "symbolic/polynomial.hpp"

#include "support/ranges.hpp"

namespace polyloom {

Polynomial::Polynomial(const Affine& affine) : Polynomial(affine.constant()) {
  for (int v = 0; v < affine.size(); ++v) add({v}, affine[v]);
}

Polynomial Polynomial::of(int symbol) {
  Polynomial result;
  result.add({symbol}, 1);
  return result;
}

int Polynomial::degree() const {
  return isZero() ? 0 : count(terms_.begin()->first);
}

Int Polynomial::constant() const {
  const auto term = terms_.find({});
  return term == terms_.end() ? 0 : term->second;
}

std::optional<int> Polynomial::symbol() const {
  if (terms_.size() != 1 || degree() != 1 || terms_.begin()->second != 1) return std::nullopt;
  return terms_.begin()->first[0];
}

std::vector<int> Polynomial::symbols() const {
  std::vector<int> found;
  for (const auto& [monomial, coefficient] : terms_)
    for (const int symbol : monomial) addOnce(found, symbol);
  return found;
}

Int Polynomial::content() const {
  Int common;
  for (const auto& [monomial, coefficient] : terms_) common = gcd(common, coefficient);
  return isZero() ? common : common * terms_.begin()->second.sign();
}

Int Polynomial::largestCoefficient() const {
  Int largest;
  for (const auto& [monomial, coefficient] : terms_) largest = std::max(largest, abs(coefficient));
  return largest;
}

Polynomial Polynomial::coefficientOf(int symbol) const {
  Polynomial rest = *this;
  return rest.divide(of(symbol));
}

Polynomial Polynomial::substituted(int symbol, const Polynomial& value) const {
  Polynomial rest = *this;
  const Polynomial factor = rest.divide(of(symbol));
  return factor.isZero() ? rest : rest + factor.substituted(symbol, value) * value;
}

Polynomial Polynomial::divide(const Polynomial& divisor) {
  const auto& [leading, scale] = *divisor.terms_.begin();
  Polynomial quotient;
  for (auto term = terms_.begin(); term != terms_.end();) {
    const Monomial monomial = term->first;
    if (std::ranges::includes(monomial, leading, std::greater())) {
      Monomial factors;
      std::ranges::set_difference(monomial, leading, std::back_inserter(factors), std::greater());
      Polynomial part;
      part.add(factors, floorDiv(term->second, scale));
      *this = std::move(*this) - part * divisor;
      quotient = std::move(quotient) + part;
    }
    term = terms_.upper_bound(monomial);
  }
  return quotient;
}

std::optional<Polynomial> Polynomial::exactQuotient(const Polynomial& divisor) const {
  Polynomial rest = *this;
  Polynomial quotient = rest.divide(divisor);
  return rest.isZero() ? std::optional(std::move(quotient)) : std::nullopt;
}

void Polynomial::add(const Monomial& monomial, const Int& coefficient) {
  Int& sum = terms_[monomial];
  sum += coefficient;
  if (sum.isZero()) terms_.erase(monomial);
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, x] : a.terms_)
    for (const auto& [right, y] : b.terms_) {
      Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both), std::greater());
      product.add(both, x * y);
    }
  return product;
}

} // namespace polyloom
