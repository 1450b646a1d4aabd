#pragma once

#include "schedule/graph.hpp"
#include "schedule/schedule.hpp"

namespace polyloom {

/// Feautrier's greedy algorithm (1992). Each strongly connected component gets the time loop that
/// carries as many of its dependences as any can, with the least latency; those that are left get
/// further time loops in the same way. All other loops are space.
Scheduled feautrierSchedule(const Task& task, Nesting nesting);

} // namespace polyloom
