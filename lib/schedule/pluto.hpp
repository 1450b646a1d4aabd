#pragma once

#include "schedule/graph.hpp"
#include "schedule/schedule.hpp"

namespace polyloom {

/// Splits the statements into strongly connected components, fuses those that gain from it, gives
/// each cluster a permutable band, and does the same again inside. Where no band is found, or the
/// budget runs out, the source's own next loop takes its place.
Scheduled plutoSchedule(const Task& task, Nesting nesting);

} // namespace polyloom
