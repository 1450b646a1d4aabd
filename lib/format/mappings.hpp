#pragma once

#include "format/stream.hpp"
#include "model/mapping.hpp"
#include "model/program.hpp"

/// The sections `sched`, `trc`, `trafo` and `qual`, each with its page in formats/. Lists of
/// mappings have one entry for each region. Readers check the form, not the legality.
/// `source` is the program of `scop`, and `target` is that program split into the pieces.
namespace polyloom {

inline constexpr int mostTargetLoops = 256;

std::string writeSched(const Program& source, const std::vector<Mapping>& mappings);
std::vector<Mapping> readSched(const Section& sched, const Program& source);

std::string writeTrc(const Program& source, const std::vector<Mapping>& mappings);
/// Mappings that have nothing but their portions.
std::vector<Mapping> readTrc(const Section& trc, const Program& source);

/// The mappings must have full rank.
std::string writeTrafo(const Program& target, const std::vector<Mapping>& mappings);
/// Every quality is Unknown.
std::vector<Mapping> readTrafo(const Section& trafo, const Program& target);

/// The mappings must be classified.
std::string writeQual(const Program& target, const std::vector<Mapping>& mappings);
/// Sets the qualities of `mappings`.
void readQual(const Section& qual, const Program& target, std::vector<Mapping>& mappings);

/// The image of each statement's domain, in isl's notation. The mappings must be classified.
std::string writeTargetPolytopes(const Program& target, const std::vector<Mapping>& mappings);

} // namespace polyloom
