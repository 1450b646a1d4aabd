#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Gives a Cover a version of its body in which each row takes one load, where the body reads
/// several neighbours in that row. They are shuffled out of the load and the one before it.
///
///                                   left = a[j - 1]
///     b[j] = a[j - 1] + a[j]   =>   for each vector: right = a[j + 7]
///                                                    b[j] = left + from(left, right, 1)
///                                                    left = right
///
/// That pays only for vectors as long as a cache line, which take two loads unless they are
/// aligned.
void slideWindows(Code& cover, Kernel& kernel);

} // namespace polyloom
