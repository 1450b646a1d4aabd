#pragma once

#include "lower/step_scope.hpp"

namespace polyloom {

// A Fold is a floating-point minimum or maximum in which the order decides between NaN, 0 and -0.
// These rewrites keep its bits. Both need its target in a scalar Hold around the loop.

/// The fold of `statement` with the scalar that holds its target, if it has both.
struct HeldFold {
  Fold fold;
  int statement = 0;
  Expr scalar;
};
std::optional<HeldFold> heldFold(int statement, const StepScope& scope);

/// Lets the iterations of a parallel `loop` fold into scalars of their own, and combines those
/// afterwards in order. `scope` is that inside the loop, and gets the new scalar.
///
///                                        for i (parallel): own = -inf
///     for i (parallel)                                     for j: own = max(own, a[i][j])
///       for j: m = max(m, a[i][j])  =>                     part[i] = own
///                                        for i: m = max(m, part[i])
///
/// Where a NaN restarts the fold, an iteration that met one restarts the combination too.
struct Partials {
  /// In each iteration, before and after the loop's body; and after the loop.
  Outline start;
  Outline finish;
  Outline combine;
};
Partials foldInParts(const HeldFold& held, const Step& loop, StepScope& scope, Outline& iteration,
                     Outline& aroundLoop);

/// What must follow an update of a fold: where a NaN restarts it, a record that one did.
std::optional<Expr> noteOfRestart(int statement, const StepScope& scope);

/// Gives an innermost loop that only folds a version in vectors. That one takes the values in any
/// order, and counts unless one is NaN or -0; the `exact` loop then runs instead.
/// `scope` is that inside the loop. Nothing if the loop does more than fold.
std::optional<Outline> foldInLanes(const Step& loop, const StepScope& scope, const Outline& exact);

} // namespace polyloom
