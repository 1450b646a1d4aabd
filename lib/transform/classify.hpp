#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"

namespace polyloom {

/// Replaces each quality Unknown or Space by what the dependences show. A loop that carries none
/// is Parallel, and one that carries only reductions is Reduction. Any other is Forward if it was
/// said to be space, or else Time. A row without counters is Order.
///
/// Other qualities stay. They are claims, which `prove` checks along with the order if the loop is
/// to run on threads. This throws an Error for the false ones that `prove` would not see: a loop
/// that only some of its statements call parallel, and one that is Parallel but for a reduction.
Mapping classified(const Region& region, const Dependences& dependences, Mapping mapping,
                   bool assumeLegal = false);

} // namespace polyloom
