#pragma once

#include "model/mapping.hpp"
#include "model/program.hpp"

namespace polyloom {

/// A condition on the instances of a statement, in disjunctive normal form. Its variables are the
/// parameters, the counters, and then one for each opaque test, which holds if that variable is
/// not negative. So the tests are taken to be independent of the counters and of each other.
using Condition = std::vector<Conjunction>;

/// Hands out the instances of one statement, each to the first condition that it meets.
class Divider {
public:
  static constexpr int mostTests = 16;
  static constexpr int mostCases = 256;

  Divider(const Region& region, int statement);

  /// The variable of an opaque test. Throws an Error beyond `mostTests`.
  int variableOf(const Expr& test, const Location& where);
  /// The instances that meet `condition` and no earlier one: a portion for each way in which the
  /// tests can come out. Throws an Error beyond `mostCases`.
  std::vector<Portion> take(const Condition& condition, const Location& where);
  /// Some instances that meet `condition` and were taken before, or that are not taken yet, in
  /// words: `S1[i = 3] when n = 2`. Nothing if there are none.
  [[nodiscard]] std::optional<std::string> someTaken(const Condition& condition) const;
  [[nodiscard]] std::optional<std::string> someLeft() const;

private:
  [[nodiscard]] Set instances(const Conjunction& condition) const;
  [[nodiscard]] bool isPossible(const Conjunction& condition) const;
  [[nodiscard]] Conjunction shortened(Conjunction condition) const;
  [[nodiscard]] std::string example(const Conjunction& condition) const;
  [[nodiscard]] Portion portionOf(const Conjunction& condition) const;

  const Region& region_;
  int statement_;
  int dims_;
  std::vector<Expr> tests_;
  Condition taken_;
  Condition left_ = Condition(1);
};

} // namespace polyloom
