#pragma once

#include "format/stream.hpp"
#include "model/mapping.hpp"
#include "model/program.hpp"

/// The sections `sched`, `trafo` and `qual`, each with its page in formats/. Lists of mappings
/// have one entry for each region. Readers check the form, not the legality.
namespace polyloom {

inline constexpr int mostTargetLoops = 256;

std::string writeSched(const Program& program, const std::vector<Mapping>& mappings);
std::vector<Mapping> readSched(const Section& sched, const Program& program);

/// The mappings must have full rank.
std::string writeTrafo(const Program& program, const std::vector<Mapping>& mappings);
/// Every quality is Unknown.
std::vector<Mapping> readTrafo(const Section& trafo, const Program& program);

/// The mappings must be classified.
std::string writeQual(const Program& program, const std::vector<Mapping>& mappings);
/// Sets the qualities of `mappings`.
void readQual(const Section& qual, const Program& program, std::vector<Mapping>& mappings);

} // namespace polyloom
