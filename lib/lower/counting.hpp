#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Makes vector and unrolled loops of constant length count from 0, so that compilers see it.
///
///     for j = 8b to 8b + 7: S(j)    =>    for j = 0 to 7: S(8b + j)
void countFromZero(Kernel& kernel);

/// Lets a serial loop whose counter fell in the source count down again.
///
///     for i = -n to 0: S(-i)    =>    for i = n down to 0: S(i)
void countDown(Kernel& kernel);

} // namespace polyloom
