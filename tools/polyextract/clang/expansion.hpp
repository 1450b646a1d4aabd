#pragma once

#include "clang/macros.hpp"

namespace polyloom::c {

/// What the preprocessor makes of `tokens`, with the macros that are in force at `offset`. libclang
/// does not show that. Nothing if it is too intricate, as with `__VA_OPT__`.
std::optional<std::vector<Token>> expansionOf(const Macros& macros, std::span<const Token> tokens,
                                              int offset);

} // namespace polyloom::c
