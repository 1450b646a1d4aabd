#pragma once

#include "model/expr.hpp"

namespace polyloom {

/// Roughly how many simple operations one run of `expr` takes; at least 1.
int operationsIn(const Expr& expr);

} // namespace polyloom
