#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace polyloom {

inline constexpr int narrowestVectorBits = 128;
inline constexpr int widestVectorBits = 2048;
inline constexpr int fewestVectorRegisters = 8;
inline constexpr int mostVectorRegisters = 128;

/// What the user's compiler said of the code that it generates: see formats/target.md.
struct Target {
  int vectorBytes = 16;
  int vectorRegisters = 16;
  /// Whether the user's own OpenMP directives and `!$` lines are compiled.
  bool hasOpenMp = false;
  /// A Fortran local variable with more bytes than this is static, and so shared by all threads.
  std::optional<std::int64_t> largestAutomatic;
  /// A checksum of the macros and types, which tells two builds of one file apart.
  std::string build;
};

} // namespace polyloom
