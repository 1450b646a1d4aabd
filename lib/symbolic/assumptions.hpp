#pragma once

#include "symbolic/symbols.hpp"

namespace polyloom {

/// `value >= 0` must hold wherever `when` does, or an integer wraps around.
struct Need {
  Polynomial value;
  Cases when = always();
};

/// Conditions on the parameters, which the guard will test.
class Assumptions {
public:
  /// At least one of these is not negative.
  using Clause = std::vector<Polynomial>;

  explicit Assumptions(Symbols& symbols) : symbols_(symbols) {}

  /// Assumes what makes all `needs` hold all over `domain`. If nothing likely does, assumes nothing
  /// and says false.
  bool assume(const std::vector<Need>& needs, const Cases& domain);

  /// `clauses` without those that another implies.
  [[nodiscard]] std::vector<Clause> strongest() const;

  std::vector<Clause> clauses;

private:
  void exclude(const Conjunction& bad, std::vector<Clause>& found) const;
  [[nodiscard]] bool leavesWork(const std::vector<Clause>& found, Cases domain) const;
  bool assumeAtCorners(const Polynomial& value, const Cases& domain, std::vector<Clause>& found);
  [[nodiscard]] Conjunction rangesOf(const std::vector<int>& symbols) const;

  Symbols& symbols_;
};

} // namespace polyloom
