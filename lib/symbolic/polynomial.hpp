#pragma once

#include "arith/affine.hpp"

#include <map>
#include <optional>
#include <vector>

namespace polyloom {

/// A product of symbols, which are numbered from 0, in descending order.
using Monomial = std::vector<int>;

/// A polynomial with integer coefficients.
class Polynomial {
public:
  /// Higher degrees come first, so that the first term is the leading one.
  struct Order {
    bool operator()(const Monomial& a, const Monomial& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a > b;
    }
  };
  using Terms = std::map<Monomial, Int, Order>;

  Polynomial() = default;
  explicit Polynomial(const Int& constant) { add({}, constant); }
  explicit Polynomial(const Affine& affine);
  static Polynomial of(int symbol);

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] bool isZero() const { return terms_.empty(); }
  [[nodiscard]] int degree() const;
  [[nodiscard]] bool isConstant() const { return degree() == 0; }
  [[nodiscard]] Int constant() const;
  /// The symbol that it is, if it is just one.
  [[nodiscard]] std::optional<int> symbol() const;
  [[nodiscard]] std::vector<int> symbols() const;
  /// The greatest common divisor of the coefficients, with the sign of the leading one.
  [[nodiscard]] Int content() const;
  [[nodiscard]] Int largestCoefficient() const;
  /// What multiplies `symbol`. If that holds `symbol` again, it is not linear in it.
  [[nodiscard]] Polynomial coefficientOf(int symbol) const;
  [[nodiscard]] Polynomial substituted(int symbol, const Polynomial& value) const;
  /// Takes away as many multiples of `divisor` as its leading term allows, and returns how many.
  Polynomial divide(const Polynomial& divisor);
  [[nodiscard]] std::optional<Polynomial> exactQuotient(const Polynomial& divisor) const;

  void add(const Monomial& monomial, const Int& coefficient);

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Int& a, const Polynomial& b) { return Polynomial(a) * b; }
  friend Polynomial operator-(const Polynomial& a) { return Int(-1) * a; }
  friend Polynomial operator-(Polynomial a, const Polynomial& b) { return std::move(a) + -b; }
  friend Polynomial operator+(Polynomial a, const Int& b) { return std::move(a) + Polynomial(b); }
  friend Polynomial operator-(Polynomial a, const Int& b) { return std::move(a) + -b; }
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

private:
  Terms terms_;
};

} // namespace polyloom
