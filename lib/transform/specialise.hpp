#pragma once

#include "model/program.hpp"

namespace polyloom {

/// Simplifies the accesses and the body of a statement whose domain has been narrowed. With
/// `0 < j < n - 1`:
///
///     a[(j + 1) % n] + (j == 0 ? a[n - 1] : a[j - 1])     =>     a[j + 1] + a[j - 1]
void specialise(Statement& statement);

} // namespace polyloom
