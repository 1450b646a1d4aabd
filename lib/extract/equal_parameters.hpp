#pragma once

#include "model/program.hpp"

namespace polyloom {

/// Where the context makes a parameter a function of earlier ones, the statements use that
/// function. Loops over conforming arrays then have the same bounds.
///
///     context m = n;  S[i] : 1 <= i <= m     =>     S[i] : 1 <= i <= n
void replaceEqualParameters(Region& region);

} // namespace polyloom
