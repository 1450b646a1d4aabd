#pragma once

#include "kernel.hpp"

namespace polyloom::random {

/// A C++ program with a random kernel for each seed, in the standard of this year: 11 to 20. After
/// each call of a kernel it prints the seed and a checksum. It includes `cxx_support.h`.
Text cxxProgram(const Texts& seeds, int standard);

} // namespace polyloom::random
