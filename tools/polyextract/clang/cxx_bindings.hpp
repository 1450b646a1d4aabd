#pragma once

#include "clang/cxx_reader.hpp"

/// Structured bindings. Each name becomes a variable, or a reference, of its own.
///
///     auto [x, y] = p[i];   =>   double x = p[i].x, y = p[i].y;
namespace polyloom::c {

/// Whether it is the whole `auto [x, y]`, and whether it is one of the names in that.
bool isDecomposition(CXCursor declaration);
bool isBinding(CXCursor declaration);

/// The Declarations of the names of `decomposition`, for the parts of `whole`. Unless that is a
/// `std::array`, a `std::pair` or a plain structure, they refer to memory that is not known.
Tree bindingsOf(FunctionReader& reader, CXCursor decomposition, const Tree& whole);

} // namespace polyloom::c
