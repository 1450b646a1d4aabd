#pragma once

#include "mpi/operands.hpp"

namespace polyloom {

/// The elements of each of `arrays` that the region uses, over the parameters and the subscripts.
std::map<int, Set> usedElements(const Region& region, const std::vector<int>& arrays);

/// `kernel` with its guard and its last counter values, but with calls in place of its loops:
///
///     sizes = n, m; alpha_copy = alpha
///     measure(sizes, box)
///     addresses = &a[first][first], &a[second][first], &a[first][second], &alpha_copy
///     launch(region, sizes, box, addresses)
///
/// The addresses of those elements tell how an array lies in memory, whatever its declaration.
/// They exist only if the array is used at all, so the guard tests that too.
Kernel launchOf(const Region& region, Kernel kernel, const Operands& operands,
                const std::map<int, Set>& used, const Naming& naming, const Outlined& parts);

} // namespace polyloom
