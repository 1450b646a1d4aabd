#pragma once

#include "format/stream.hpp"

#include <string>
#include <vector>

/// The section `headers`: see formats/headers.md.
namespace polyloom {

std::string writeHeaders(const std::vector<std::string>& paths);
std::vector<std::string> readHeaders(const Section& section);

} // namespace polyloom
