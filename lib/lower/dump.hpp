#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// A kernel's code in lines for people to read, whatever the language.
std::string dump(const Kernel& kernel, const Region& region);

} // namespace polyloom
