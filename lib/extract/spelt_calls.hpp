#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// Source text, line by line, for a block that does what the statement `call` does. It names the
/// callee's global variables at the loop, where they may stand for private copies:
///
///     call clear(n)   =>   block;  integer :: i_2;  do i_2 = 1, n;  work(i_2) = 0; ...
///
/// Nothing unless the callee has only assignments, conditions and counted loops.
std::optional<std::vector<std::string>> speltCall(Excerpt& excerpt, const Tree& call);

} // namespace polyloom::extract
