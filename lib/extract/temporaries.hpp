#pragma once

#include "model/program.hpp"

namespace polyloom {

/// Puts the value of a local scalar in its place if only the update after it reads it. An update
/// that is one statement can be recognised as a reduction, and kept in a register block.
///
///     double t = x[i][k] - x[j][k]; s += t * t;   =>   s += (x[i][k] - x[j][k]) * (...);
void substituteTemporaries(Region& region);

} // namespace polyloom
