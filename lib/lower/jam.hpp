#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Takes consecutive iterations of each loop with a `jam` through the loops below it together.
///
///     for i              for i step 2
///       for j      =>      for j: S(i, j), S(i+1, j)
///         S(i, j)        for the i that is left: for j: S(i, j)
///
/// Where the bounds of j depend on i, the iterations that are not common to all run singly, before
/// and after.
void jamLoops(Kernel& kernel);

} // namespace polyloom
