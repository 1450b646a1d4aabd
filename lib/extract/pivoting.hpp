#pragma once

#include "extract/front_end.hpp"

#include <optional>

namespace polyloom::extract {

/// A factorisation may stop early, or exchange two pointers to rows. The model has no other use
/// for these, so a region with either is taken only if `formPanels` succeeds.
struct Pivoting {
  /// Stands for the pointer that holds a row while two rows of a table are exchanged.
  const Variable* heldRow = nullptr;
  /// Why the loop has no model without panels.
  std::optional<Refusal> obstacle;
};

/// Rewrites those two in `loop`, if it is deep enough to be a factorisation. An exchange of
/// pointers becomes one of first elements, which `formPanels` turns back.
///
///     if (a[p][j] == 0) return j;          if (a[p][j] == 0) leave(j);
///     r = a[j]; a[j] = a[p]; a[p] = r;  =>  r = a[j][0]; a[j][0] = a[p][0]; a[p][0] = r;
Pivoting markPivoting(Excerpt& excerpt, const Procedure& procedure, Tree& loop);

} // namespace polyloom::extract
