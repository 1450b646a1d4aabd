#pragma once

#include "jobs.hpp"

/// A compiler looks for headers beside the file that includes them, so a result must seem to lie
/// where its source does. An option such as -iquote would also change what other headers find.
namespace polyloom::driver {

/// Writes `text` under the source's name, below `scratch`, among links to all that lies beside the
/// source and in the folders above it. Returns its path.
fs::path writeStandIn(const Job& job, const std::string& text, const fs::path& scratch);

/// Preprocessed text in which the files near a stand-in have the names that they would have had
/// near the source, in line markers and in the values of `__FILE__`.
std::string withOriginalPaths(const std::string& text, const Job& job, const fs::path& standIn);

} // namespace polyloom::driver
