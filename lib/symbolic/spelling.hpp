#pragma once

#include "ir/notation.hpp"
#include "symbolic/symbols.hpp"

namespace polyloom {

/// Source text, in the language of the symbols, for values and conditions that no loop changes.
class Spelling {
public:
  /// Parameters are spelt by their entry in `names`, or else by their text.
  explicit Spelling(const Symbols& symbols, std::map<int, std::string> names = {})
      : symbols_(symbols), names_(std::move(names)),
        isFortran_(symbols.vocabulary.language == Language::Fortran) {}

  /// These two give a primary expression.
  [[nodiscard]] std::string of(int symbol) const;
  [[nodiscard]] std::string of(const Expr& expr) const;
  /// Computed in 64 bits or, in C only, in `double`.
  [[nodiscard]] Phrase of(const Polynomial& value, bool inDouble = false) const;
  /// A product of parameters that is right modulo 2^64.
  [[nodiscard]] std::string product(const Monomial& factors) const;
  /// `op` is as for `Symbols::divided`. C's text is 0 unless `divisor` is positive; Fortran's needs
  /// a divisor other than 0.
  [[nodiscard]] std::string quotient(Op op, const Polynomial& dividend,
                                     const Polynomial& divisor) const;
  /// `value >= 0`, or `value = 0`.
  [[nodiscard]] std::string comparison(const Polynomial& value, bool isEquality = false) const;
  /// That at least one of `values` is not negative.
  [[nodiscard]] std::string alternatives(const std::vector<Polynomial>& values) const;
  /// In C only. The constraints must be affine.
  [[nodiscard]] std::string of(const Cases& cases) const;

private:
  [[nodiscard]] std::string term(const Monomial& monomial, const Int& factor, bool inDouble,
                                 bool isWidened) const;
  [[nodiscard]] Phrase sum(const Polynomial& value, bool inDouble, bool isWide) const;
  [[nodiscard]] std::optional<Phrase> inFortran(const Expr& expr) const;

  const Symbols& symbols_;
  std::map<int, std::string> names_;
  bool isFortran_;
};

} // namespace polyloom
