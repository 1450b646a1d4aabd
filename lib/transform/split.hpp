#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"
#include "model/program.hpp"

namespace polyloom {

/// The target program of a piecewise mapping: each portion is a statement of its own.
///
///     for i                         for i
///       S1(i)              =>         S1_1(i), whose domain has i <= n
///                                     S1_2(i), whose domain has i > n
///
/// A portion with opaque outcomes keeps all of its affine part, under an `if` in its body.
/// Without portions, the region stays as it is.
Region split(const Region& region, const std::vector<Portion>& portions);

/// The dependences of `split(region, portions)`, from those of `region`.
Dependences split(const Region& region, const Dependences& dependences,
                  const std::vector<Portion>& portions);

/// Simplifies the accesses and the body of a statement whose domain has been narrowed. With
/// `0 < j < n - 1`:
///
///     a[(j + 1) % n] + (j == 0 ? a[n - 1] : a[j - 1])     =>     a[j + 1] + a[j - 1]
void specialise(Statement& statement);

} // namespace polyloom
