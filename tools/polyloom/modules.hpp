#pragma once

#include "jobs.hpp"

/// A compiler reads a Fortran module from its .mod file, but `polyextract` needs its source.
namespace polyloom::driver {

/// The sources of the modules that `job` uses, also indirectly, each after those that it uses. They
/// are looked for in the command, and then ever further from the .mod file and the job's source.
///
/// If it `checks`, a source counts only if the compiler makes the same .mod file of it, and no
/// other text as near does. Without, the first guess is returned at a fraction of the cost.
Words moduleSources(const CompilerCommand& command, const Jobs& jobs, const Job& job, bool checks);

} // namespace polyloom::driver
