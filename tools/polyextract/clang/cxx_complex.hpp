#pragma once

#include "clang/cxx_library.hpp"

/// A `std::complex` of `float`, `double` or `long double` is a number. New code declares it by that
/// name and applies the library's own operators and functions, so the bits are the library's.
namespace polyloom::c {

/// Nothing unless `call` is such an operator, function or constructor.
std::optional<Tree> lowerComplexCall(Source& source, const CxxCall& call);

} // namespace polyloom::c
