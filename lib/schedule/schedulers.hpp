#pragma once

#include "schedule/builder.hpp"
#include "schedule/graph.hpp"
#include "schedule/schedule.hpp"

/// The algorithms, one in each file, and what those with time loops share.
namespace polyloom {

/// Splits the statements into strongly connected components, fuses those that gain from it, gives
/// each cluster a permutable band, and does the same again inside. Where no band is found, or the
/// budget runs out, the source's own next loop takes its place.
Scheduled plutoSchedule(const Task& task, Nesting nesting);

/// Feautrier's greedy algorithm (1992). Each strongly connected component gets the time loop that
/// carries as many of its dependences as any can, with the least latency; those that are left get
/// further time loops in the same way. All other loops are space.
Scheduled feautrierSchedule(const Task& task, Nesting nesting);

/// Lamport's hyperplane method (1974). A loop body stays whole, and each strongly connected
/// component gets one time loop, the same for all its statements but for a constant. A component
/// whose dependences are not uniform keeps the source's loops as time, and a warning says why.
Scheduled lamportSchedule(const Task& task, Nesting nesting);

/// Adds the time loops of one component of the dependence graph.
using TimeScheduler = std::function<void(MappingBuilder&, const Group&)>;

/// Runs the components of the dependence graph one after another. Each gets its time loops from
/// `addTime`, and then the space loops that make its mapping invertible.
///
/// The space loops keep dependent instances on the same or on near processors. As many as possible
/// have no dependence that runs backwards along them (Griebl and others, 2005); those can be tiled
/// along with time, and only those go outside the time loops of an asynchronous mapping.
Scheduled timeAndSpace(ScheduleState state, Nesting nesting, const TimeScheduler& addTime);

/// The components of `group`, with the ends of each local edge in one.
std::vector<Group> componentsOf(const DependenceGraph& graph, const Group& group);

/// The edges of `group` that time loops have to carry: those that are not local.
std::vector<int> edgesToCarry(const DependenceGraph& graph, const Group& group);

} // namespace polyloom
