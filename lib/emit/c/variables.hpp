#pragma once

#include "emit/runtime.hpp"
#include "emit/variables.hpp"

namespace polyloom {

/// Arithmetic is done in `long`. Narrower parameters are widened where they could overflow.
class CVariables final : public Variables {
public:
  CVariables(const Region& region, Runtime& runtime);

  /// Whether a parameter is used as it stands, and needs no variable of its own.
  [[nodiscard]] bool isDirect(int parameter) const;
  [[nodiscard]] Phrase wideValue(const Quasi& quasi) const override;
  [[nodiscard]] Runtime& runtime() const { return runtime_; }

private:
  [[nodiscard]] std::string legalStem(const std::string& wanted) const override;
  [[nodiscard]] std::string literal(const Int& value) const override { return value.str(); }
  [[nodiscard]] std::string quotient(const Quasi& numerator, const Int& divisor) const override;
  [[nodiscard]] std::string folded(const char* function,
                                   const std::vector<std::string>& values) const override;
  [[nodiscard]] std::string magnitude(const std::vector<Term>& terms, int t) const override;
  [[nodiscard]] std::string addend(const std::vector<Term>& terms, const Int& value) const override;
  [[nodiscard]] bool isNarrow(int variable) const;

  const Region& region_;
  Runtime& runtime_;
};

} // namespace polyloom
