#pragma once

#include "model/expr.hpp"

namespace polyloom {

/// What a Call is, if a machine does it in one instruction and on any values.
enum class Intrinsic : std::uint8_t { None, Minimum, Maximum, Other };

/// It knows those of C's `math.h` and Fortran's own. A C function may be called `min` too, but has
/// no Fortran type.
Intrinsic intrinsicOf(const Expr& call);

} // namespace polyloom
