#pragma once

#include <cstdint>
#include <string>

namespace polyloom {

/// In Fortran a region is whole lines, and its arrays are all Local or Hidden: the standard or a
/// BuildCheck keeps them apart. Subscripts are listed backwards, so that the last is still the one
/// with unit stride: an `element` is `a($1, $0)`. Names are the same in either case.
enum class Language : std::uint8_t { C, Fortran };

/// The type of a number or a truth value.
struct Type {
  enum class Kind : std::uint8_t { Void, Bool, Signed, Unsigned, Real, Complex };

  Kind kind = Kind::Void;
  int bytes = 0;
  /// How the source language declares it, without qualifiers or aliases: `unsigned char`.
  std::string spelling;

  [[nodiscard]] bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  [[nodiscard]] bool isFloating() const { return kind == Kind::Real || kind == Kind::Complex; }
  /// Whether both have the same values, however they are spelt.
  [[nodiscard]] bool isLike(const Type& other) const {
    return kind == other.kind && bytes == other.bytes;
  }
  friend bool operator==(const Type&, const Type&) = default;
};

/// The signed integer of 64 bits.
Type wideType(Language language);
/// The type of a comparison.
Type truthType(Language language);

} // namespace polyloom
