#pragma once

#include "distribute/distribution.hpp"

namespace polyloom {

/// Cuts a plan into stages at its outermost parallel loops, and gives their iterations to ranks.
///
///     for wave                      for wave (all ranks)
///       for rising (parallel)   =>    for rising with first <= rising - falling <= last
///         tile                          tile
///                                     exchange
///
/// A place follows the outermost subscript of what is written, so that data stay with their owner.
/// The tree must be plain. Unless `always`, the work must grow faster with the sizes than the data
/// that move.
Distribution distribute(const Region& region, const Dependences& dependences, const Plan& plan,
                        Language language, bool always);

} // namespace polyloom
