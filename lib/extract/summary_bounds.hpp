#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

/// Compares polynomials in the counters of loops. What is linear in a counter is least at one of
/// that counter's bounds, so each comparison comes down to some of the parameters alone, and the
/// guard can test those.
class Corners {
public:
  using Conditions = std::vector<Polynomial>;

  explicit Corners(Evaluator& evaluator) : evaluator_(evaluator), symbols_(evaluator.symbols) {}

  /// Polynomials in the parameters that are likely not negative, and make `value` so in `domain`.
  std::optional<Conditions> conditionsFor(const Polynomial& value, const Cases& domain);
  /// Has the guard test them.
  void assume(const Conditions& conditions);

  /// A lower (`side` -1) or an upper (1) bound of `value` in the symbols up to `level`. It holds if
  /// what is added to `conditions` does.
  std::optional<Polynomial> bound(const Polynomial& value, int side, int level,
                                  Conditions& conditions);

  /// What `value` is if the named constants have their values, the starts of loops are small, and
  /// all other sizes are large.
  Int typical(const Polynomial& value);
  /// Whether a value near `typical` is not negative.
  bool isLikely(const Polynomial& value);

private:
  bool addConditions(const Polynomial& given, Conditions& conditions, int depth);
  /// 1 or -1, provided that what is added to `conditions` holds; or 0.
  int signOf(const Polynomial& slope, Conditions& conditions, int depth);
  [[nodiscard]] bool onlyStartsLoops(int parameter) const;
  [[nodiscard]] int innermostOf(const Polynomial& value) const;
  [[nodiscard]] bool isAssumed(const Polynomial& condition) const;

  Evaluator& evaluator_;
  Symbols& symbols_;
  /// For each symbol so far.
  std::vector<Int> typical_;
};

} // namespace polyloom::extract
