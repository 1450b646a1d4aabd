#pragma once

#include "clang/source.hpp"

namespace polyloom::c {

/// The value of a constant integer expression, or of a variable's initialiser if it is one.
std::optional<Int> integerValue(CXCursor cursor);

/// Lowers libclang's tree of a function, and finds what becomes of its variables.
Procedure lowerFunction(Source& source, CXCursor definition, Span span);

} // namespace polyloom::c
