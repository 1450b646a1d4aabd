#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

/// The rewrites of a kernel, one in each file, in the order in which `lower.cpp` runs them.
namespace polyloom {

/// Makes vector and unrolled loops of constant length count from 0, so that compilers see it.
///
///     for j = 8b to 8b + 7: S(j)    =>    for j = 0 to 7: S(8b + j)
void countFromZero(Kernel& kernel);

/// Lets a serial loop whose counter fell in the source count down again.
///
///     for i = -n to 0: S(-i)    =>    for i = n down to 0: S(i)
void countDown(Kernel& kernel);

/// Takes consecutive iterations of each loop with a `jam` through the loops below it together.
///
///     for i              for i step 2
///       for j      =>      for j: S(i, j), S(i+1, j)
///         S(i, j)        for the i that is left: for j: S(i, j)
///
/// Where the bounds of j depend on i, the iterations that are not common to all run singly, before
/// and after.
void jamLoops(Kernel& kernel);

/// Loads first, and once, the elements that several statements of `block` read. The statements are
/// independent assignments. A compiler would load again after each store, which might have changed
/// the element.
void shareLoads(Code& block, Kernel& kernel);

/// Cuts the ends off vector loops whose subscripts are clamped or wrap around, so that the middle
/// loads adjacent elements.
///
///                                       for x in 0 .. 0          S(x), as it was
///     for x in 0 .. n-1 (simd)     =>   for x in 1 .. n-2 (simd) b[x] = a[x-1] + a[x+1]
///       b[x] = a[max(x-1, 0)]           for x in n-1 .. n-1      S(x), as it was
///            + a[(x+1) % n]
void peelWalls(Kernel& kernel);

/// In the innermost loops of jammed recurrences, passes elements from one statement or iteration to
/// the next in scalars. Compilers cannot, unless they know that the rows of an array lie apart.
///
///     for j                             last = a[0]
///       a[j] = f(a[j-1])        =>      for j: now = f(last); a[j] = now; last = now
void carryInScalars(Kernel& kernel, const Region& region);

/// Lets the iterations of an Ordered loop log their updates, and make them when it is their turn.
///
///     for c (ordered)              for c (pipelined)
///       for k                 =>     for k: log(at[c][k], term(c, k))
///         f[at[c][k]] += term          wait for iteration c - 1
///                                    for each (j, t) in the log: f[j] += t
///
/// An iteration whose log is full waits for its turn there.
void deferUpdates(Kernel& kernel, const Region& region);

/// If `isTentative`, checks each read of a watched array, and keeps the old value before each
/// store.
///
///     for k = a to b                  if (entry[a .. b] lies in y) abandon
///       s += entry[k] * x[at[k]]  =>  for k = a to b: if (x[at[k]] lies in y) abandon; s += ...
///     y[i] = s                        keep y[i]; y[i] = s
///
/// Until a check fails, every instance computes what it does in the original. So it touches no
/// other memory, and raises no other exception.
void makeTentative(Kernel& kernel, const Region& region);

/// Settles how each Vector and Unrolled loop is written. Most get a directive. In C, a body of
/// straight arithmetic on adjacent elements becomes operations on whole vectors where that pays:
/// compilers keep blocks in registers and share loads more reliably so.
///
///     for j = 0 to 31: S(j)          =>    for j = 0 to 31 step 8: S(j .. j + 7)
///
///     for j = l to u (hot): S(j)     =>    if l <= u - 7: cover j = l to u - 7: S(j .. j + 7)
///                                          else: for j = l to u: S(j)
///
/// The second needs no remainder loop and aligns its stores, but runs some iterations twice. So its
/// body must read no array that it writes. Fortran never gets it: real programs pass one array as
/// both input and output, which no guard tests there. It gets loops of one vector each, in which
/// gfortran keeps the addresses in registers:
///
///     for j = l to u (hot): S(j)     =>    for j = l to u - 7 step 8: for v = 0 to 7: S(j + v)
///                                          for the other j: S(j)
void chooseVectors(Kernel& kernel, const Region& region, const Plan& plan, Language language);

/// Gives the conditional parts of Fortran statements forms that are safe and that gfortran
/// vectorises.
///
/// MERGE may evaluate both its values, so a choice between two loads becomes an IF:
///
///     f = w * (up ? c(i-1) : c(i))   =>   if (up) chosen = c(i-1) else chosen = c(i)
///                                         f = w * chosen
///
/// gfortran cannot mask parentheses, so in a vector loop with branches a factor gets a variable:
///
///     if (a > 0) s = a / (a + b)     =>   if (a > 0) { factor = a + b; s = a / factor }
void spellOutBranches(Kernel& kernel);

/// Gives a Cover a version of its body in which each row takes one load, where the body reads
/// several neighbours in that row. They are shuffled out of the load and the one before it.
///
///                                   left = a[j - 1]
///     b[j] = a[j - 1] + a[j]   =>   for each vector: right = a[j + 7]
///                                                    b[j] = left + from(left, right, 1)
///                                                    left = right
///
/// That pays only for vectors as long as a cache line, which take two loads unless they are
/// aligned.
void slideWindows(Code& cover, Kernel& kernel);

/// Settles which loops start a team of threads, and how the team shares them out. Directly nested
/// Parallel loops share one team; those further in become serial, as do all if the region
/// `isSerial`. The stages of a pipeline get the calls that keep each behind the one before it:
///
///     for s (pipelined)        for s: stage = (s - first) / step
///       for t: S(s, t)    =>          for t: wait(stage, t); S(s, t); post(stage, t)
///                                     finish(stage)
void formTeams(Kernel& kernel, const Region& region, const Plan& plan, Language language);

/// Makes the loops around a call of an unknown function serial, unless a directive of the user's
/// puts it on threads. Such a loop passes the proof if only one of its iterations makes calls, but
/// the function may use what belongs to the calling thread.
void keepCallsOnCaller(Kernel& kernel, const Region& region);

/// Gives long bounds names, so that the head of a loop can be read at a glance.
///
///                                                    i_first = max(1, 64r + 2t - 63, 4b - 2t)
///     for i = max(1, 64r + 2t - 63, 4b - 2t) to n    =>    for i = i_first to n
///
/// A loop with a directive has all its bounds with quotients named: gfortran 12 crashes where the
/// same call stands twice in the head of such a loop.
void nameLongBounds(Kernel& kernel);

/// Gives each buffer its memory, and drops those that are not used. Small ones lie on the stack.
/// Larger ones of constant size are stretches of an arena for their type, which those that are
/// never alive together share. Any other is a block of scratch of its own. Within a team of threads
/// each thread has its own slice of the scratch.
void placeBuffers(Kernel& kernel);

/// The first flaw in the structure of a kernel's code, or nothing: a variable or buffer outside its
/// scope, an element with the wrong number of subscripts, a node without the children of its kind.
/// The first `parameters` variables have values everywhere.
std::optional<std::string> flawIn(const Kernel& kernel, const Region& region, int parameters);

/// Completes the kernel of a region whose body stays as it is written. Its loop must be one loop on
/// threads, in the original direction, or the last iteration would not leave the last values.
/// Throws Unscannable otherwise.
void shareOutAsWritten(Kernel& kernel, const Region& region, const Dependences& dependences,
                       const Plan& plan);

} // namespace polyloom
