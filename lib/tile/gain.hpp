#pragma once

#include "tile/site.hpp"

namespace polyloom {

/// Whether `tree`, a plan for all of `whole`, is predicted to be faster than the original loops.
///
/// A statement that ran on one thread gains from threads, jamming, tiles or a sum in vectors. Plain
/// vector loops do not count, since a compiler finds those by itself. A statement whose author has
/// put it on threads must keep them, and like one of a serial region it needs more than threads.
bool gainsOverOriginal(const Site& whole, const Node& tree);

} // namespace polyloom
