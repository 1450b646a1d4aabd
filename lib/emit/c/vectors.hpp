#pragma once

#include "emit/c/statements.hpp"

namespace polyloom {

/// The name of a macro for the vector of `type` that starts at an element. With `_t`, it names the
/// type of the vector. Integers are unsigned in vectors, so that they wrap around.
std::string vectorName(const Type& type, int lanes, Runtime& runtime);

/// An action with lanes, in the vector extension of GCC and Clang.
std::string vectorStatement(const Action& action, const Kernel& kernel,
                            const Statements& statements, Runtime& runtime);

} // namespace polyloom
