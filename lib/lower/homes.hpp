#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// Gives each buffer its memory, and drops those that are not used. Small ones lie on the stack.
/// Larger ones of constant size are stretches of an arena for their type, which those that are
/// never alive together share. Any other is a block of scratch of its own. Within a team of threads
/// each thread has its own slice of the scratch.
void placeBuffers(Kernel& kernel);

} // namespace polyloom
