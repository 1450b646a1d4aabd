#pragma once

#include "scan/scope.hpp"

namespace polyloom {

/// The outline of a proved tree, with its buffers declared in `kernel` and its copies spelt out.
Outline lowered(const Region& region, const Dependences& dependences, const Plan& plan,
                const Proof& proof, Kernel& kernel);

} // namespace polyloom
