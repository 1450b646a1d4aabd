#pragma once

#include "fortran/lower.hpp"

namespace polyloom::fortran {

/// The end of the body of a DO loop. Throws a Refusal if its lines leave no room.
///
///     do step = 1, n                last = n; skipped = 0
///       call sweep(a, b)      =>    do step = 1, n
///     end do                          if (skipped > 0) then; skipped = skipped - 1; cycle; end if
///                                     call sweep(a, b)
///                                     ! the opening
///                                   end do
Opening openingIn(const UnitFrontEnd& front, const Tree& loop);

} // namespace polyloom::fortran
