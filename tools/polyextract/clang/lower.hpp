#pragma once

#include "clang/source.hpp"

namespace polyloom::c {

/// A constant up to this is the radius of a stencil or the length of a vector, and not a size.
inline constexpr int smallConstant = 16;

/// The value of a constant integer expression, or of a variable's initialiser if it is one.
std::optional<Int> integerValue(CXCursor cursor);

/// Lowers libclang's tree of a function, and finds what becomes of its variables.
Procedure lowerFunction(Source& source, CXCursor definition, Span span);

} // namespace polyloom::c
