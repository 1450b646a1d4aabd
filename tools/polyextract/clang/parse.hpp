#pragma once

#include "compiler/reading.hpp"
#include "clang/unit.hpp"

namespace polyloom::c {

/// Parses the file with the macros, headers and types of its compiler, or without one with
/// libclang's own. Throws an Error unless it is valid C. If only libclang objects to some part, the
/// result has `errors`.
Unit parse(const Reading& reading);

} // namespace polyloom::c
