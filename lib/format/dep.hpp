#pragma once

#include "deps/dependences.hpp"
#include "format/stream.hpp"

/// The section `dep`: see formats/dep.md. Its lists have one entry for each region.
namespace polyloom {

/// `scop` is the section that `program` was read from or written to.
std::string writeDep(const Program& program, const std::vector<Dependences>& dependences,
                     const Section& scop);
/// Whether neither section was edited since `dep` was written.
bool isCurrent(const Section& dep, const Section& scop);
std::vector<Dependences> readDep(const Section& dep, const Program& program);

} // namespace polyloom
