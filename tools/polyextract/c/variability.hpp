#pragma once

#include "c/excerpt.hpp"
#include "model/program.hpp"

/// What may be different when the output is compiled with other options.
namespace polyloom::c {

/// Whether the type that `declaration` gives may.
bool typeMayVary(const Excerpt& excerpt, CXCursor declaration);

/// The tests that the excerpt, and the functions that it calls, still mean what they did.
std::vector<BuildCheck> buildChecks(const Excerpt& excerpt);

} // namespace polyloom::c
