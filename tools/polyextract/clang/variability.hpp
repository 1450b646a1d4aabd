#pragma once

#include "clang/source.hpp"

/// What may be different when the output is compiled with other options.
namespace polyloom::c {

/// Whether the type that `declaration` gives may, in the builds that compile the text at `offset`.
bool typeMayVary(const Source& source, int offset, CXCursor declaration);

/// The tests that the excerpt, and the functions that it calls, still mean what they did.
std::vector<BuildCheck> buildChecks(Source& source, CXCursor function, const Excerpt& excerpt);

} // namespace polyloom::c
