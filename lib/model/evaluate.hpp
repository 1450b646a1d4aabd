#pragma once

#include "ir/expr.hpp"

#include <optional>

namespace polyloom {

/// Whether the C expression `condition` is true where its Index nodes have the values of `point`.
/// Nothing if that is not certain: for an unknown name or function, or undefined behaviour.
std::optional<bool> holdsAt(const Expr& condition, const std::vector<Int>& point);

} // namespace polyloom
