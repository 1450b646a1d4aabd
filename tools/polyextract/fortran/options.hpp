#pragma once

#include "compiler/compiler.hpp"

namespace polyloom::fortran {

/// Stands for no limit on the length of a line.
inline constexpr int longestLine = 1'000'000;

/// The kinds that a compiler's options change.
struct Kinds {
  /// Those of `integer` and `logical`, of `real` and `complex`, and of `double precision`.
  int integer = 4;
  int real = 4;
  int doublePrecision = 8;
  /// What a kind that the source names becomes, as 4 becomes 8 under `-freal-4-real-8`.
  std::map<std::pair<Type::Kind, int>, int> replaced;

  friend bool operator==(const Kinds&, const Kinds&) = default;
};

struct Options {
  /// These take the place of what the file's suffix implies.
  std::optional<bool> isFixed;
  std::optional<int> lineLength;
  std::optional<bool> preprocesses;
  /// The preprocessor's `-I`, `-D` and `-U`, each followed by its value.
  std::vector<std::string> flags;
  std::vector<std::string> includeFolders;

  /// The rest is known only from a compiler. First, the command that preprocesses as it does.
  Words preprocessor;
  /// Whether it compiles the lines that start with `!$`, and those with a `D` in column 1.
  std::optional<bool> readsOpenMpLines;
  std::optional<bool> readsDebugLines;
  bool mayReadOpenAcc = true;
  Kinds kinds;
  /// Whether all local variables keep their values between calls.
  bool savesAll = false;
  /// Whether MATMUL calls a BLAS, which need not be reentrant.
  bool callsBlas = false;
  /// Whether only the standard's intrinsic functions are there, and of which year.
  std::optional<int> standard;
};

bool hasFortranSuffix(const std::string& path);
/// What gfortran takes `path` for, given `options`.
SourceForm formOf(const std::string& path, const Options& options);
/// How `compiler` reads the file `path`.
Options optionsOf(const Compiler& compiler, const std::string& path);

} // namespace polyloom::fortran
