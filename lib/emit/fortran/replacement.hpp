#pragma once

#include "emit/runtime.hpp"
#include "lower/code.hpp"

namespace polyloom {

/// The lines that take a region's place: a BLOCK that runs the kernel if its assumptions hold and
/// there is memory for it, and then skips the lines `original`, which follow it. The BLOCK starts
/// with `declarations`, for what the checks of the region use.
std::string fortranReplacement(const Region& region, const Plan& plan, const Kernel& kernel,
                               const std::string& original, const Program& program,
                               Runtime& runtime, const std::vector<std::string>& declarations = {});

} // namespace polyloom
