#pragma once

#include "clang/cxx_reader.hpp"

/// A lambda is inlined like any function, with its captures standing for the variables themselves.
namespace polyloom::c {

/// Whether `function` is the body of a lambda.
bool isLambda(CXCursor function);
/// The function whose `this` the text of `function` means.
CXCursor ownerOfThis(CXCursor function);

/// Whether the variables that `function` takes from around it have the same names and the same
/// values at the point that `caller` has reached.
bool sharesCaptures(const FunctionReader& caller, CXCursor function);

} // namespace polyloom::c
