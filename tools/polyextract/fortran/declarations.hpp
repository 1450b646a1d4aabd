#pragma once

#include "fortran/phrases.hpp"
#include "fortran/scope.hpp"

namespace polyloom::fortran {

/// Reads a type, if one comes next.
std::optional<TypeSpec> readTypeSpec(Phrases& in);

/// Notes in `scope` what `line` declares. False if it is no declaration of one line. If it is one
/// but cannot be read, the scope gets an obstacle.
bool readDeclaration(const Line& line, Scope& scope);

/// Notes the statement function that `line` defines, if it does.
bool readStatementFunction(const Line& line, Scope& scope);

/// Notes what a THREADPRIVATE directive names.
void readThreadPrivate(const Line& line, Scope& scope);

/// For a line after `!$`: the names that it declares cannot be relied on.
void readConditionalDeclaration(const Line& line, Scope& scope);

} // namespace polyloom::fortran
