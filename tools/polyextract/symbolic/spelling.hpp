#pragma once

#include "ir/notation.hpp"
#include "symbolic/symbols.hpp"

namespace polyloom {

/// Source text for values and conditions that no loop changes.
class Spelling {
public:
  /// Parameters are spelt by their entry in `names`, or else by their text.
  explicit Spelling(const Symbols& symbols, std::map<int, std::string> names = {})
      : symbols_(symbols), names_(std::move(names)) {}

  /// A primary expression.
  [[nodiscard]] std::string of(int symbol) const;
  /// Computed in `type`, which is `long` or `double`.
  [[nodiscard]] Phrase of(const Polynomial& value, const std::string& type = "long") const;
  /// `value >= 0`, or `value = 0`.
  [[nodiscard]] std::string comparison(const Polynomial& value, bool isEquality = false) const;
  /// The constraints must be affine.
  [[nodiscard]] std::string of(const Cases& cases) const;

private:
  [[nodiscard]] std::string term(const Monomial& monomial, const Int& factor,
                                 const std::string& type, bool isWidened) const;

  const Symbols& symbols_;
  std::map<int, std::string> names_;
};

} // namespace polyloom
