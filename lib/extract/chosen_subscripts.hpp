#pragma once

#include "model/program.hpp"

namespace polyloom::extract {

/// Bounds the subscripts that are scalars, where each iteration of the outermost loop gives those
/// only affine values.
///
///     p = j; for (i = j + 1; i < n; i++) if (...) p = i;
///     ... a[p][j] ...                      touches a[r][j] with r = j or j < r < n
void boundChosenSubscripts(Region& region, int loop);

/// The last statement before statement `s` that surely sets the scalar `array`, in a loop around
/// `s` and whenever `s` runs; or -1.
int definitionBefore(const Region& region, int s, int array);

} // namespace polyloom::extract
