#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"
#include "model/program.hpp"

#include <optional>
#include <vector>

namespace polyloom {

/// Gives every statement a mapping of full rank, and keeps the order. Instances that tie run in
/// their original order, so the new inner rows spell out as much of that order as is needed:
///
///     S1[i, j] -> [j]        =>     S1[i, j] -> [j, i]
///     S2[i] -> [0]                  S2[i] -> [0, i]
///
/// Their quality is Unknown. Completing a mapping without rows gives the original order.
Mapping completed(const Region& region, Mapping mapping);

/// Replaces each quality Unknown or Space by what the dependences show. A loop that carries none
/// is Parallel, and one that carries only reductions is Reduction. Any other is Forward if it was
/// said to be space, or else Time. A row without counters is Order.
///
/// Other qualities stay. They are claims, which `prove` checks along with the order if the loop is
/// to run on threads. This throws an Error for the false ones that `prove` would not see: a loop
/// that only some of its statements call parallel, and one that is Parallel but for a reduction.
Mapping classified(const Region& region, const Dependences& dependences, Mapping mapping,
                   bool assumeLegal = false);

// The loop structure of a mapping. A group is a list of statements that no outer row separates.

/// The numerator of a target loop; 0 beyond the last.
Affine rowAt(const StatementMap& map, int level);
/// The most target loops that one of `group` has.
int levelsOf(const Mapping& mapping, const std::vector<int>& group);
/// If the row at `level` is constant for all of `group`, the groups that it separates.
std::optional<std::vector<std::vector<int>>> partsAt(const Mapping& mapping,
                                                     const std::vector<int>& group, int level);

} // namespace polyloom
