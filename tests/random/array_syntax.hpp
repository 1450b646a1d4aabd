#pragma once

#include <string>
#include <vector>

namespace polyloom::random {

/// A Fortran program with a kernel of random array statements for each seed. It includes
/// `tests/fortran/arrays.inc`, and prints a checksum for each kernel, size and sort of data.
std::string arrayProgram(const std::vector<std::string>& seeds);

} // namespace polyloom::random
