#pragma once

#include "compiler/compiler.hpp"
#include "clang/unit.hpp"

namespace polyloom::c {

/// Parses `file` with the macros, headers and types of `compiler`, or without one with libclang's
/// own and `flags`. Throws an Error unless it is valid C. If only libclang objects to some part,
/// the result has `errors`.
Unit parse(const InputFile& file, const Words& flags, const std::optional<Compiler>& compiler,
           bool isCxx);

} // namespace polyloom::c
