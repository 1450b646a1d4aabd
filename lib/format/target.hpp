#pragma once

#include "format/stream.hpp"
#include "model/target.hpp"

/// The section `target`: see formats/target.md.
namespace polyloom {

std::string writeTarget(const Target& target);
Target readTarget(const Section& section);

} // namespace polyloom
