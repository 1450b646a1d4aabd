#pragma once

#include "ir/type.hpp"

#include <string_view>

namespace polyloom {

/// The functions of C's library and Fortran's intrinsic functions, grouped by what is known of
/// them. The result of each depends on its arguments alone.
enum class Intrinsic : std::uint8_t {
  /// A procedure of the user's, whatever its name.
  None,
  Minimum,
  Maximum,
  Absolute,
  SquareRoot,
  Power,
  /// Fortran's `merge`, `mod`, `modulo`, `iand`, `ior` and `ieor`.
  Merge,
  Remainder,
  Modulo,
  BitAnd,
  BitOr,
  BitXor,
  /// Fortran's conversions: `real` and `dble`; `int`; and the others, such as `nint` and `cmplx`.
  /// A last argument may give the kind of the result.
  ToReal,
  ToInteger,
  OtherConversion,
  /// Any other whose result the language fixes to the last bit, such as `sign`.
  Exact,
  /// Any other, such as `exp`.
  Other,
  /// The rest are routines of `lib/runtime`, which only generated code calls.
  /// Whether two numbers differ in any bit.
  Differs,
  /// Minus and plus infinity, and a NaN, in the type of the call.
  Lowest,
  Highest,
  NotANumber,
  /// These two raise no exception.
  IsNaN,
  IsNaNOrMinusZero,
  /// The vector that starts some lanes into one vector and goes on in another.
  Shuffle,
  /// Around arithmetic on padding: notes the exception flags; tells of new ones, and clears them.
  Watch,
  Undo,
  /// Records where in the original order the statement before it set `errno`, if it did.
  OrderError,
  /// Whether some task has abandoned the new loops.
  IsAbandoned,
  /// After the number of a watched array: whether a subscript of it may reach a written one.
  MayHit,
  /// After the number of a written array: whether an element, or one between two, lies in that
  /// array; and keeping the old value of one of its elements.
  Hits,
  HitsRange,
  Keep,
  /// A stage of a pipeline waits for a step of the one before it, reports a step, or ends.
  Wait,
  Post,
  Finish,
};

/// What `name` means if it resolves to the language's own function. A Fortran name is in lower
/// case, and is taken for an intrinsic even if it is not in the table.
Intrinsic intrinsicNamed(Language language, std::string_view name);

inline bool isSupport(Intrinsic intrinsic) {
  return intrinsic >= Intrinsic::Differs;
}

/// Whether every library gives the same bits for it, in scalar and in vector form.
inline bool isExactlyRounded(Intrinsic intrinsic) {
  return intrinsic != Intrinsic::None && intrinsic != Intrinsic::Power &&
         intrinsic != Intrinsic::Other;
}

} // namespace polyloom
