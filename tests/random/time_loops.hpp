#pragma once

#include <string>
#include <vector>

namespace polyloom::random {

/// A program with a random time loop for each seed: sweeps, boundaries, swaps of buffers, counters
/// and rare statements, in any order. It includes `tests/time_loops/parts.h` or `parts.inc`, and
/// prints what each loop computes for several sizes and numbers of steps.
std::string timeLoopProgram(const std::vector<std::string>& seeds, bool isFortran);

} // namespace polyloom::random
