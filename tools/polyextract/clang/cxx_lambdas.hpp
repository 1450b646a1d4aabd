#pragma once

#include "clang/cxx_reader.hpp"

/// A lambda is inlined like any function, with its captures standing for the variables themselves.
namespace polyloom::c {

/// Whether `function` is the body of a lambda.
bool isLambda(CXCursor function);
/// Whether `part` is a capture such as `&r = x`. Only its declaration shows the initialiser.
bool isInitialisedCapture(CXCursor lambda, CXCursor part);
/// The function whose `this` the text of `function` means.
CXCursor ownerOfThis(CXCursor function);

/// Nothing unless `expression` is a lambda without `auto` parameters.
std::optional<CXCursor> bodyOfLambda(CXCursor expression);
/// Whether the compiler may have to run the body of a lambda, as for a `constexpr` variable. New
/// code could not be run there.
bool mayGiveConstant(const Unit& unit, CXCursor function);

/// Whether the variables that `function` takes from around it have the same names and the same
/// values at the point that `caller` has reached.
bool sharesCaptures(const FunctionReader& caller, CXCursor function);

} // namespace polyloom::c
