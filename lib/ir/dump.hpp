#pragma once

#include "ir/tree.hpp"

namespace polyloom::ir {

/// `procedure` for people to read: its variables, and then its statements in a notation like C's.
std::string dump(const Procedure& procedure);

} // namespace polyloom::ir
