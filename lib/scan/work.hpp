#pragma once

#include "scan/scope.hpp"

namespace polyloom {

/// Roughly how many operations one run of `step` takes, from the boxes around the instances of its
/// deepest statements.
Work workOf(const Step& step, const Scope& scope);

} // namespace polyloom
