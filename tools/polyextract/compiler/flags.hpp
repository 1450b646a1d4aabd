#pragma once

#include "compiler/compiler.hpp"
#include "extract/dialect.hpp"

/// What follows from a compiler's flags and macros, in any language.
namespace polyloom {

Target targetOf(const Compiler& compiler);
Dialect dialectOf(const Compiler& compiler);

} // namespace polyloom
