#pragma once

#include "clang/project.hpp"

namespace polyloom::c {

/// Frees `procedure`, of another file, from the names that the main file does not share, as far as
/// they can be done without.
///
///     x[i] = sqrt(y[i]) * SCALE + sizeof(cell);   =>   x[i] = __builtin_sqrt(y[i]) * 0.5 + 16;
///
/// A macro stays if the main file has the same definition of it.
void makePortable(Project& project, Procedure& procedure);

/// A declaration of a global that is valid in a block at `offset` of the main file, if one is.
std::optional<std::string> externDeclarationOf(Project& project, CXCursor variable, int offset);

/// The macro that `node` stands for, or null.
const Macro* macroOf(const Tree& node);

} // namespace polyloom::c
