#pragma once

#include "scan/scope.hpp"

namespace polyloom {

/// The outline of a proved tree, with its buffers declared in `kernel` and its copies spelt out.
Outline lowered(const Dependences& dependences, const Plan& plan, const Proof& proof,
                const Scope& outermost);

} // namespace polyloom
