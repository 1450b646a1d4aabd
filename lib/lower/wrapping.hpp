#pragma once

#include "ir/expr.hpp"

namespace polyloom {

/// `expr` with its signed sums and products computed in unsigned arithmetic. It has the same value
/// wherever `expr` does not overflow, and never overflows.
Expr wrapping(Expr expr);

} // namespace polyloom
