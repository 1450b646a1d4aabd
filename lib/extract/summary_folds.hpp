#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// How the iterations of `loop` can each have their own `variable`, if all that they do with it is
/// to add to it, or to keep the least or the greatest of some values. Their results are combined in
/// order afterwards. That gives the bits of a sum of reals only if an iteration adds once at most.
std::optional<AsWritten::Copy> foldOf(const Tree& loop, const Variable* variable);

} // namespace polyloom::extract
