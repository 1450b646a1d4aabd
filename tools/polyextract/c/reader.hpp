#pragma once

#include "c/source.hpp"

namespace polyloom::c {

/// The value of a constant integer expression, or of a variable's initialiser if it is one.
std::optional<Int> integerValue(CXCursor cursor);

/// Turns libclang's tree of a function into Nodes, and finds what becomes of its variables.
Function readFunction(Source& source, CXCursor definition, Span span);

} // namespace polyloom::c
