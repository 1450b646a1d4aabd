#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// Code for the end of the body of the time loop `loop`. It runs the steps that follow, up to the
/// next that prints, tests or ends the loop, and leaves that one to the original.
///
///     for (t = 0; t < n; t++) {          for (t = 0; t < n; t++) {
///       sweep(a, b);                       sweep(a, b); swap(a, b); if (t % k == 0) print(a);
///       swap(a, b);                =>      rounds = min(n - t - 2, k - 1 - t % k) / 2;
///       if (t % k == 0) print(a);          for (r = 0; r < rounds; r++) { sweep(a, b); sweep(b,
///       a); }
///     }                                    t += 2 * rounds;
///                                        }
///
/// A round is as many steps as bring the buffers back to their places, so no swap is left. Since a
/// step of the original always follows, a residual that each step computes anew is dead.
///
/// Throws a quiet Refusal if the loop has no such form, or could as well be a region as it is.
Tree stepsAhead(Excerpt& excerpt, const Tree& loop);

} // namespace polyloom::extract
