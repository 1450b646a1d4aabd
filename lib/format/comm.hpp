#pragma once

#include "format/sections.hpp"
#include "mpi/program.hpp"

/// The section `comm`: see formats/comm.md.
namespace polyloom {

std::string writeComm(const Planned& planned, const Communication& communication);

/// Proves the stages legal, and checks that the sets that are listed are those that follow.
Communication readComm(Section comm, const Planned& planned, bool assumeLegal);

/// What the ranks do with a region, in a few lines for its user. The last has no line feed.
std::string explain(const Region& region, const Plan& plan, const Distribution& distribution);

} // namespace polyloom
