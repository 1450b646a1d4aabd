#pragma once

#include "emit/runtime.hpp"
#include "lower/code.hpp"

namespace polyloom {

/// One C block that runs the kernel where a test at run time finds that safe and worthwhile, and
/// otherwise `original`, which is whole lines. Its first line is not indented. `exit` is the
/// routine of the support that takes the flags and errors of the new loops.
std::string replacement(const Region& region, const Plan& plan, const Kernel& kernel,
                        const std::string& original, const std::string& indent, Runtime& runtime,
                        const std::string& exit = "exit");

} // namespace polyloom
