#pragma once

#include "fortran/excerpt.hpp"
#include "symbolic/conditions.hpp"

namespace polyloom::fortran {

/// What is known at one point of a region.
struct State {
  /// A scalar that holds a cheap expression of values that stay as they are.
  struct Copy {
    Term value;
    /// The number of loops around its assignment.
    int depth = 0;
  };

  /// The counters' values for which the point may be reached.
  Cases domain = always();
  /// Whether it is reached for all of them.
  bool isSure = true;
  /// The integers that the region has set to known values.
  std::map<const Entity*, Polynomial> bindings;
  std::map<const Entity*, Copy> copies;
  /// The variables that count the affine loops around. Their memory is not kept up to date.
  std::vector<const Entity*> counters;
};

/// Runs the integer arithmetic of a region on symbols.
class Evaluator {
public:
  explicit Evaluator(Excerpt& excerpt) : excerpt(excerpt) {}

  /// Nothing if the value depends on data.
  std::optional<Polynomial> value(const Term& term);
  /// Likewise for a bound or the step of a loop, which may also use variables that change only
  /// later.
  std::optional<Polynomial> bound(const Term& term);
  /// `value`, if it is one affine expression all over `domain`.
  std::optional<Affine> affine(const Polynomial& value, const Cases& domain);
  Condition condition(const Term& term);
  /// An exact condition for `term`, if its outcome can be found at the start of the region.
  Condition invariantCondition(const Term& term);
  /// Forgets the values of the variables that `node` may change.
  void forget(const Node& node);

  /// Fortran text that computes it at the start of the region, without overflow.
  [[nodiscard]] std::string textOf(const Polynomial& value) const;
  [[nodiscard]] std::string textOf(int symbol) const;
  /// `value >= 0`.
  [[nodiscard]] std::string comparison(const Polynomial& value) const;

  Excerpt& excerpt;
  Symbols symbols;
  Assumptions assumptions{symbols};
  State state;
  /// Conditions that make the texts of the parameters safe to evaluate, in this order.
  std::vector<std::string> preconditions;
  /// Whether the text of some parameter has its value only at the start of the region.
  bool hasSavedBounds = false;

private:
  bool assumeNoOverflow(const Polynomial& value, const Type& type);
  std::optional<Polynomial> compute(const Term& term);
  std::optional<Polynomial> binary(const Term& term);
  std::optional<Polynomial> quotient(const std::string& op, const Polynomial& a,
                                     const Polynomial& b);
  std::optional<Polynomial> called(const Term& term);
  std::optional<Polynomial> inquired(const Term& term);
  std::optional<Polynomial> invariant(const Term& term);
  bool makeSafe(const Term& term);
  bool makeSafeToRead(const Term& designator);
  [[nodiscard]] bool isAtStart() const;
  Polynomial named(const std::string& name, const std::string& text, const Type& type,
                   const std::optional<Int>& hint);
  [[nodiscard]] std::string wideText(const Polynomial& value) const;
  [[nodiscard]] std::string textOf(const Expr& expr) const;

  /// What the region may have changed before the present point.
  std::set<Path> changed_;
  /// The user's first spelling of each text, by its lower case.
  std::map<std::string, std::string> spellings_;
  /// Nested terms are evaluated again at every level.
  Budget budget_{300'000};
};

} // namespace polyloom::fortran
