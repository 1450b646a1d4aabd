#pragma once

#include "extract/evaluator.hpp"

namespace polyloom::extract {

/// What each step of a time loop adds to its counters.
using Strides = std::map<const Variable*, Int>;

/// What each step adds to the reals that tell the time.
using Clocks = std::map<const Variable*, Tree>;

/// Whether `node` reads through a pointer in a way that `before` does not.
bool followsPointer(const Tree& node, const Tree& before);

/// What one step adds to the integer `given`, which must be a counter plus terms without one.
std::optional<Int> strideOf(const Tree& given, const Strides& strides);

/// Whether `test` compares a remainder of a counter with something, as in `t % every == 0`.
bool recurs(const Tree& test, const Strides& strides);

/// The outcome that the test `given` has in most steps, if its form tells.
std::optional<bool> usualOutcome(const Tree& given, const Strides& strides);

/// Counts for how many of the coming steps a test surely has a given outcome.
///
///     t % 100 == 0 fails     for (100 - t % 100) % 100 steps
///     t < n holds            for n - t steps
///     time < end holds       for a few less than (end - time) / dt steps
///     a && b fails           as long as the longer of the two does
///
/// A count may be negative, which means none. The counters have the values of the next step.
class Horizon {
public:
  /// `code` holds what the steps do. A test of what that may change lasts for no step.
  Horizon(const Builder& build, const Strides& strides, const Clocks& clocks, const Tree& code)
      : build_(build), strides_(strides), clocks_(clocks), code_(code) {}

  /// Nothing if it cannot promise any.
  [[nodiscard]] std::optional<Tree> stepsWith(const Tree& given, bool outcome) const;
  [[nodiscard]] Tree lesser(Tree a, Tree b) const;
  /// How many times `length` steps fit into `steps`.
  [[nodiscard]] Tree divided(Tree steps, const Int& length) const;

private:
  /// Whether `node` has the same value in all steps.
  [[nodiscard]] bool isSteady(const Tree& node) const;
  /// 1 if a steady test has that outcome, and otherwise 0.
  [[nodiscard]] Tree flag(const Tree& test, bool outcome) const;
  [[nodiscard]] std::optional<Tree> whileBefore(const Tree& test, bool outcome) const;
  [[nodiscard]] std::optional<Tree> whileRelated(const Tree& moving, Op op,
                                                 const Tree& limit) const;
  [[nodiscard]] std::optional<Int> plainStrideOf(const Tree& given) const;
  [[nodiscard]] Tree early(Intrinsic function, Tree a, Tree b) const;
  [[nodiscard]] Tree greater(Tree a, Tree b) const;
  [[nodiscard]] Tree foreverIf(const Tree& test, bool outcome) const;

  const Builder& build_;
  const Strides& strides_;
  const Clocks& clocks_;
  const Tree& code_;
};

/// A parameter for `node`, the operand of an Early. Its text spells each operand of a minimum or a
/// maximum once, and takes a modulus to be positive.
std::optional<Value> earlyValue(Evaluator& evaluator, const Tree& node);

} // namespace polyloom::extract
