#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Settles how each Vector and Unrolled loop is written. Most get a directive. In C, a body of
/// straight arithmetic on adjacent elements becomes operations on whole vectors where that pays:
/// compilers keep blocks in registers and share loads more reliably so.
///
///     for j = 0 to 31: S(j)          =>    for j = 0 to 31 step 8: S(j .. j + 7)
///
///     for j = l to u (hot): S(j)     =>    if l <= u - 7: cover j = l to u - 7: S(j .. j + 7)
///                                          else: for j = l to u: S(j)
///
/// The second needs no remainder loop and aligns its stores, but runs some iterations twice. So its
/// body must read no array that it writes. Fortran never gets it: real programs pass one array as
/// both input and output, which no guard tests there. It gets loops of one vector each, in which
/// gfortran keeps the addresses in registers:
///
///     for j = l to u (hot): S(j)     =>    for j = l to u - 7 step 8: for v = 0 to 7: S(j + v)
///                                          for the other j: S(j)
void chooseVectors(Kernel& kernel, const Region& region, const Plan& plan, Language language);

} // namespace polyloom
