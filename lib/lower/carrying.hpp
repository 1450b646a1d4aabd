#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// In the innermost loops of jammed recurrences, passes elements from one statement or iteration to
/// the next in scalars. Compilers cannot, unless they know that the rows of an array lie apart.
///
///     for j                             last = a[0]
///       a[j] = f(a[j-1])        =>      for j: now = f(last); a[j] = now; last = now
void carryInScalars(Kernel& kernel, const Region& region);

} // namespace polyloom
