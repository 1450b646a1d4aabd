#include "arith/affine.hpp"

#include <algorithm>

namespace polyloom {

const Int Affine::zero;

Affine Affine::variable(int v, Int coefficient) {
  Affine result;
  result.set(v, std::move(coefficient));
  return result;
}

void Affine::trim() {
  while (!terms_.empty() && terms_.back().isZero()) terms_.pop_back();
}

void Affine::set(int v, Int coefficient) {
  if (v >= size()) {
    if (coefficient.isZero()) return;
    terms_.resize(v + 1);
  }
  terms_[v] = std::move(coefficient);
  trim();
}

bool Affine::usesAny(int first, int length) const {
  for (int v = first; v < std::min(size(), first + length); ++v)
    if (!terms_[v].isZero()) return true;
  return false;
}

Int Affine::content() const {
  if (std::ranges::any_of(terms_, &Int::isUnit)) return 1;
  Int divisor;
  for (const Int& term : terms_)
    if (!term.isZero()) divisor = gcd(divisor, term);
  return divisor;
}

void Affine::addMultiple(const Int& factor, const Affine& other) {
  if (other.size() > size()) terms_.resize(other.size());
  for (int v = 0; v < other.size(); ++v)
    if (!other.terms_[v].isZero()) terms_[v] += factor * other.terms_[v];
  constant_ += factor * other.constant_;
  trim();
}

void Affine::divide(const Int& divisor) {
  for (Int& term : terms_)
    if (!term.isZero()) term = floorDiv(term, divisor);
  constant_ = floorDiv(constant_, divisor);
  trim();
}

void Affine::substitute(int v, const Affine& value) {
  if (!uses(v)) return;
  addMultiple(std::exchange(terms_[v], Int()), value);
}

Affine Affine::renumbered(const std::vector<int>& where) const {
  Affine result(constant_);
  int width = 0;
  for (int v = 0; v < size(); ++v)
    if (!terms_[v].isZero()) width = std::max(width, where[v] + 1);
  result.terms_.resize(width);
  for (int v = 0; v < size(); ++v)
    if (!terms_[v].isZero()) result.terms_[where[v]] += terms_[v];
  result.trim();
  return result;
}

Affine Affine::composed(const std::vector<Affine>& values) const {
  Affine result(constant_);
  for (int v = 0; v < size(); ++v)
    if (!terms_[v].isZero()) result.addMultiple(terms_[v], values[v]);
  return result;
}

Int Affine::at(const std::vector<Int>& point) const {
  Int sum = constant_;
  for (int v = 0; v < size(); ++v) sum += terms_[v] * point[v];
  return sum;
}

std::string Affine::str(const std::vector<std::string>& names) const {
  std::string text;
  const auto add = [&text](const Int& factor, const std::string& name) {
    if (!text.empty()) text += factor.sign() < 0 ? " - " : " + ";
    if (text.empty() && factor.sign() < 0) text += "-";
    if (!factor.isUnit() || name.empty()) text += abs(factor).str();
    text += name;
  };
  for (const int sign : {1, -1})
    for (int v = 0; v < size(); ++v)
      if (terms_[v].sign() == sign) add(terms_[v], names[v]);
  if (!constant_.isZero() || text.empty()) add(constant_, "");
  return text;
}

Affine& Affine::operator+=(const Affine& other) {
  addMultiple(1, other);
  return *this;
}

Affine& Affine::operator-=(const Affine& other) {
  addMultiple(-1, other);
  return *this;
}

Affine& Affine::operator*=(const Int& factor) {
  for (Int& term : terms_)
    if (!term.isZero()) term *= factor;
  constant_ *= factor;
  trim();
  return *this;
}

} // namespace polyloom
