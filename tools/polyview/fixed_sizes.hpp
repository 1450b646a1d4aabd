#pragma once

#include "miniature.hpp"

namespace polyloom::view {

/// Gives the tiles that are sized at run time one of their possible sizes: those of a ratio by
/// `b`, and those that share the work among threads the least that shows.
///
///     loop ii size 2*b { i }                  loop ii { floor(i/6) }
///       loop ib { floor((i - ii)/2) }   =>      loop ib { floor((i - 6*floor(i/6))/2) }
void fixSizes(Miniature& order, const Region& region, int b);

} // namespace polyloom::view
