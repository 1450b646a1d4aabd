#pragma once

#include "arith/int.hpp"

#include <string>
#include <vector>

namespace polyloom {

/// `constant + Σ coefficient[v] · x_v` over variables numbered from 0. It has no fixed length:
/// every coefficient that was not set is zero.
class Affine {
public:
  Affine() = default;
  explicit Affine(Int constant) : constant_(std::move(constant)) {}
  static Affine variable(int v, Int coefficient = 1);

  [[nodiscard]] const Int& constant() const { return constant_; }
  void setConstant(Int value) { constant_ = std::move(value); }
  [[nodiscard]] const Int& operator[](int v) const { return v < size() ? terms_[v] : zero; }
  void set(int v, Int coefficient);
  /// One more than the last variable that occurs.
  [[nodiscard]] int size() const { return static_cast<int>(terms_.size()); }
  [[nodiscard]] bool isConstant() const { return terms_.empty(); }
  [[nodiscard]] bool isZero() const { return isConstant() && constant_.isZero(); }
  [[nodiscard]] bool uses(int v) const { return !(*this)[v].isZero(); }
  /// Whether one of the variables `first .. first + length - 1` occurs.
  [[nodiscard]] bool usesAny(int first, int length) const;
  /// The greatest common divisor of the coefficients, without the constant.
  [[nodiscard]] Int content() const;
  [[nodiscard]] bool hasSameTerms(const Affine& other) const { return terms_ == other.terms_; }

  /// `*this += factor · other`.
  void addMultiple(const Int& factor, const Affine& other);
  /// Divides every number by `divisor`, rounding down.
  void divide(const Int& divisor);
  /// Puts `value`, which may itself use `v`, in place of variable `v`.
  void substitute(int v, const Affine& value);
  /// Variable v becomes variable `where[v]`. Every variable that occurs must have a place.
  [[nodiscard]] Affine renumbered(const std::vector<int>& where) const;
  /// Puts `values[v]` in place of every variable v at once.
  [[nodiscard]] Affine composed(const std::vector<Affine>& values) const;
  [[nodiscard]] Int at(const std::vector<Int>& point) const;
  /// In isl's notation, such as `2i - n + 1`.
  [[nodiscard]] std::string str(const std::vector<std::string>& names) const;

  Affine& operator+=(const Affine& other);
  Affine& operator-=(const Affine& other);
  Affine& operator*=(const Int& factor);
  friend Affine operator+(Affine a, const Affine& b) { return std::move(a += b); }
  friend Affine operator-(Affine a, const Affine& b) { return std::move(a -= b); }
  friend Affine operator*(const Int& factor, Affine a) { return std::move(a *= factor); }
  friend Affine operator-(Affine a) { return std::move(a *= -1); }
  friend Affine operator+(Affine a, const Int& b) {
    a.constant_ += b;
    return a;
  }
  friend Affine operator-(Affine a, const Int& b) { return std::move(a) + -b; }
  friend bool operator==(const Affine&, const Affine&) = default;
  friend std::strong_ordering operator<=>(const Affine&, const Affine&) = default;

private:
  void trim();

  static const Int zero;
  std::vector<Int> terms_;
  Int constant_;
};

} // namespace polyloom
