#pragma once

#include "ir/tree.hpp"

namespace polyloom::ir {

/// Throws a Refusal at the first node that breaks a rule of `Tree::Kind`. That is a mistake in
/// polyloom, and costs the code in which it shows.
void verify(const Tree& statement);

} // namespace polyloom::ir
