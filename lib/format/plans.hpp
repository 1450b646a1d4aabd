#pragma once

#include "format/stream.hpp"
#include "model/program.hpp"
#include "model/tree.hpp"

/// The section `tile`, with one plan for each region: see formats/tile.md.
namespace polyloom {

std::string writeTile(const Program& program, const std::vector<Plan>& plans);
/// Checks the syntax and the shape of each tree. What it means is for `prove` to check.
std::vector<Plan> readTile(const Section& tile, const Program& program);

} // namespace polyloom
