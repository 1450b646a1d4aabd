#pragma once

#include "kernel.hpp"

namespace polyloom::random {

/// The files of a project in C or Fortran, by name, with one program for each seed. A program is a
/// kernel whose loops call procedures of several files, which share globals with it.
///
/// `kernels`, `part0` to `part2` and `data` hold them; `main` prints the seed and a checksum of
/// each. `partK.edited` has the same procedures as `partK`, with other statements.
std::map<Text, Text> projectFiles(const Texts& seeds, bool isFortran);

} // namespace polyloom::random
