#pragma once

#include "schedule/builder.hpp"

namespace polyloom {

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
