#pragma once

#include "schedule/schedule.hpp"

namespace polyloom {

/// Splits the statements into strongly connected components, fuses those that gain from it, gives
/// each cluster a permutable band, and does the same again inside. Where no band is found, or the
/// budget runs out, the source's own next loop takes its place.
Scheduled plutoSchedule(const Region& region, const Dependences& dependences, Nesting nesting);

} // namespace polyloom
