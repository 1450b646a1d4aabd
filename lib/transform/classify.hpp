#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"

namespace polyloom {

/// Replaces each quality Unknown or Space by what the dependences show. A loop that carries none
/// is Parallel, and one that carries only reductions is Reduction. Any other is Forward if it was
/// said to be space, or else Time. A row without counters is Order.
///
/// Other qualities stay: they are claims, which `prove` checks along with the order.
Mapping classified(const Region& region, const Dependences& dependences, Mapping mapping);

} // namespace polyloom
