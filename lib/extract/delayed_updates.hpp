#pragma once

#include "extract/rules.hpp"

namespace polyloom::extract {

/// Gives panels to the eliminations in a region that exchange rows or may stop. No schedule could:
/// the updates of later columns pass the exchanges that they depend on. That is right because an
/// update treats all rows alike, so that its factors need only be exchanged too.
///
///     for j                          for each panel of steps
///       choose p                       for j in the panel
///       exchange rows j and p    =>      choose p; exchange rows j and p of a and of m
///       for i > j, k > j                 for i > j, k in the panel: a[i][k] -= t * a[j][k]
///         a[i][k] -= t * a[j][k]         for i > j: m[i][j] = t
///                                      for j in the panel, i > j, k after it
///                                        a[i][k] -= m[i][j] * a[j][k]
///
/// Each element gets the same operations in the same order. A loop that stops first catches up on
/// the steps that it has made. Throws the obstacle of `Excerpt::pivoting`, if that remains.
void formPanels(Assembly& assembly);

} // namespace polyloom::extract
