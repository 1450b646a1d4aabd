#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Gives long bounds names, so that the head of a loop can be read at a glance.
///
///                                                    i_first = max(1, 64r + 2t - 63, 4b - 2t)
///     for i = max(1, 64r + 2t - 63, 4b - 2t) to n    =>    for i = i_first to n
///
/// A loop with a directive has all its bounds with quotients named: gfortran 12 crashes where the
/// same call stands twice in the head of such a loop.
void nameLongBounds(Kernel& kernel);

} // namespace polyloom
