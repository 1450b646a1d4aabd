#pragma once

#include "schedule/graph.hpp"
#include "schedule/schedule.hpp"

namespace polyloom {

/// Lamport's hyperplane method (1974). A loop body stays whole, and each strongly connected
/// component gets one time loop, the same for all its statements but for a constant. A component
/// whose dependences are not uniform keeps the source's loops as time, and a warning says why.
Scheduled lamportSchedule(const Task& task, Nesting nesting);

} // namespace polyloom
