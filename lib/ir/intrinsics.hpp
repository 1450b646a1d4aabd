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
};

/// What `name` means if it resolves to the language's own function. A Fortran name is in lower
/// case, and is taken for an intrinsic even if it is not in the table.
Intrinsic intrinsicNamed(Language language, std::string_view name);

/// Whether every library gives the same bits for it, in scalar and in vector form.
inline bool isExactlyRounded(Intrinsic intrinsic) {
  return intrinsic != Intrinsic::None && intrinsic != Intrinsic::Power &&
         intrinsic != Intrinsic::Other;
}

} // namespace polyloom
