#pragma once

#include "jobs.hpp"

/// Compiling a source again, after the user's own command has. That command gave the messages, the
/// status, the dependence files and the Fortran modules; from here comes only the code.
namespace polyloom::driver {

/// The compiler has refused a result.
struct RebuildFailed {
  std::string messages;
};

void reportFirstError(const RebuildFailed& failure);

/// Compiles `result` in place of the job's source. `target` has -c or -S, and perhaps -o. Returns
/// the compiler's standard output.
std::string compileResult(const CompilerCommand& command, const Job& job, const std::string& result,
                          const Words& target);

/// Compiles the source itself.
void compileSource(const CompilerCommand& command, const Job& job, const Words& target);

/// Whether the source or a file that it includes has an OpenMP directive.
bool hasDirectives(const CompilerCommand& command, const Job& job);

/// The user's flags for a run that writes Fortran modules to `folder`, and warns of nothing.
Words quietFlags(const CompilerCommand& command, const Job& job, const fs::path& folder);

/// What keeps gfortran's large local arrays off the stack, where -fopenmp alone would move them.
Words storageFlags(const Job& job);

} // namespace polyloom::driver
