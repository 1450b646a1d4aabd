#pragma once

#include "clang/cxx_reader.hpp"

/// An accessor that tests its subscripts, by `assert`, by `throw` or as `at` does, is inlined like
/// any other. Its test goes in front of the statement, where the guard can take it over.
///
///     v.at(i) = 0;   =>   { if (i >= v.size()) opaque; v.data()[i] = 0; }
namespace polyloom::c {

/// The rare If that stands for a failing call of `name`.
Tree checkTree(Tree fails, const std::string& name);
/// Leaves only the opaque call, for a check whose condition cannot be evaluated early.
void makeUnconditional(Tree& check);
/// The condition under which `statement` throws or ends the program, if it does nothing else.
std::optional<Tree> failureOf(const Tree& statement);

/// `statement` with `checks` in front of it. They lose their conditions unless those can come
/// first.
Tree withChecks(Tree statement, std::vector<Tree> checks);
/// Moves the checks out of the operands of `node` that cannot be blocks: those of declarations
/// stand beside them, and those of a condition are added to `reader.checks`.
void liftChecks(FunctionReader& reader, Tree& node);

} // namespace polyloom::c
