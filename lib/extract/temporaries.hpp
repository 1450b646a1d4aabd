#pragma once

#include "model/program.hpp"

namespace polyloom {

/// Puts the value of a local scalar in its place if only the update after it reads it. An update
/// that is one statement can be recognised as a reduction, and kept in a register block.
///
///     double t = x[i][k] - x[j][k]; s += t * t;   =>   s += (x[i][k] - x[j][k]) * (...);
void substituteTemporaries(Region& region);

/// Removes an array that no statement accesses any more.
void eraseArray(Region& region, int array);
/// Puts `values` in the place of the parameters and counters in `expr`.
void composeIndices(Expr& expr, const std::vector<Affine>& values);

} // namespace polyloom
