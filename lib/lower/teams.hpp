#pragma once

#include "lower/code.hpp"

namespace polyloom {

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

} // namespace polyloom
