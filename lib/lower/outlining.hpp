#pragma once

#include "deps/dependences.hpp"
#include "ir/expr.hpp"
#include "lower/code.hpp"
#include "lower/outline.hpp"
#include "lower/placement.hpp"
#include "lower/step_scope.hpp"

/// From a proved tree to its outline, and what each kind of node adds to that.
namespace polyloom {

/// The outline of a proved tree, with its buffers declared in `kernel` and its copies spelt out.
Outline outlineOf(const Dependences& dependences, const Plan& plan, const Proof& proof,
                  const StepScope& outermost);

/// Declares, in `sequence`, a buffer for the copies of `temporary` that one run of `step` uses, and
/// enters it in `scope`. Returns the code that stores the values that outlive the region.
Outline storeTemporary(const Temporary& temporary, const Step& step, StepScope& scope,
                       Outline& sequence);

/// The code before and after the loops below a Pack or Hold.
struct Copies {
  Outline load;
  Outline store;
};

/// Whether `step` is a Hold with padded loops around floating-point arithmetic. That arithmetic may
/// raise exceptions which the original does not.
bool padsRealArithmetic(const Step& step, const Region& region);

/// Declares the buffer of a Pack or Hold in `sequence`, and enters it in `scope`. Throws an Error
/// if the named loops do not fit the expression.
///
/// If `padsRealArithmetic`, a block that has padding is stored only if it raised no new exception
/// flag. Otherwise the flags are cleared again, and `unpadded` computes its elements from memory.
Copies stageBuffer(const Step& step, Outline unpadded, StepScope& scope, Outline& sequence);

/// The points at which a leaf runs `body`: those of its instances, with each padded loop widened to
/// its tile. Throws an Error unless what runs on the padding has no effect.
Polyhedron paddedDomain(const Piece& piece, const Expr& body, const StepScope& scope);

/// The condition under which each loop that a Full step names has its whole range.
Conjunction fullCondition(const Step& step, const StepScope& scope);

/// Declares the buffer of a Save in `sequence`, and enters it in `scope`.
void declareSaved(const Step& step, StepScope& scope, Outline& sequence);

/// Notes in `scope` on which side of their pivots `pieces` lie, all of one statement.
void chooseSides(StepScope& scope, const std::vector<Piece>& pieces);

/// Has the instances of `action` save what they write, before and after, if they are pivots.
void addSaves(Action& action, int statement, const StepScope& scope);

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

/// Lets the loop `variable` stand for the parameter `origin` in `body`, which is within that loop.
void bindOrigin(Outline& body, int origin, int variable);

/// What is needed to choose the size of a Loop whose tiles are shared among the threads.
SharedSize sharedSizeOf(const Step& step, const StepScope& scope);

/// `expr` with its signed sums and products computed in unsigned arithmetic. It has the same value
/// wherever `expr` does not overflow, and never overflows.
Expr wrapping(Expr expr);

/// Whether the region's calls of C's library may set `errno` to different values. It must then end
/// with the value of the call that is last in the original order.
bool hasMixedErrors(const Region& region);

/// If `action` may set `errno`, adds a call that records its place in the original order. It is
/// `statement` or a part of it, and a counter that `placement` leaves open counts as at its end.
///
///     b[j][i] = log(a[j][i])    =>    b[j][i] = log(a[j][i]); order_error(0, i, 0, j, 0)
void orderErrors(Action& action, const Region& region, const Statement& statement,
                 const Placement& placement);

/// Whether, for all parameters of the region's context, `points` has a point, though no single
/// piece does. A compiler then cannot see that a variable which is stored at those points is always
/// set, and warns where it is read; so the variable is zeroed first.
bool isCoveredInParts(const Set& points, const Region& region);

/// `code`, after zeroing the scalar temporaries whose last values are covered in parts.
Outline afterPresets(Outline code, const Region& region, const Dependences& dependences);

} // namespace polyloom
