#pragma once

#include "jobs.hpp"

/// A compiler reads a Fortran module from its .mod file, but `polyextract` needs its source.
namespace polyloom::driver {

/// The modules that a file defines and uses, as far as the starts of its statements show. A name
/// too many does no harm, and one too few leaves a loop as it is.
struct ModuleNames {
  Words defined;
  Words used;
};

ModuleNames moduleNamesIn(const std::string& file);

/// The .mod file that the compiler reads for `module`, if there is one.
std::optional<fs::path> compiledModuleOf(const Job& job, const std::string& module);

/// The .mod files that the job's preprocessed `source` uses, and all files that its INCLUDE lines
/// may mean.
Words filesReadBy(const Job& job, const std::string& source);

/// The sources of the modules that `job` uses, also indirectly, each after those that it uses. They
/// are looked for in the command, and then ever further from the .mod file and the job's source.
///
/// If it `checks`, a source counts only if the compiler makes the same .mod file of it, and no
/// other text as near does. Without, the first guess is returned at a fraction of the cost.
Words moduleSources(const CompilerCommand& command, const Jobs& jobs, const Job& job, bool checks);

} // namespace polyloom::driver
