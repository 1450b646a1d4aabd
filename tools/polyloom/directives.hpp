#pragma once

#include "common/process.hpp"

/// Our loops need -fopenmp, which would also wake the directives that the user has left asleep. So
/// those are taken out of the text. Ours are the ones on lines of the file `<polyloom>`, as `scan`
/// calls what it generates.
namespace polyloom::driver {

/// Which directives take effect.
struct Awake {
  /// All of them; or else perhaps those that -fopenmp-simd honours.
  bool all = false;
  bool simd = false;
  /// Fortran's lines that start with `!$` and a blank.
  bool conditionalLines = false;
};

struct Dialect {
  bool isFortran = false;
  bool isFixedForm = false;
  /// Whether the compiler will yet preprocess the text. It may do so only for Fortran.
  bool hasMacros = false;
  /// Where Fortran's included files are looked for.
  Words includeFolders;
};

struct Sifted {
  /// With the same line numbers, and with included files in place if they had to change.
  std::string text;
  bool hasDirectivesOfUser = false;
  bool hasThreadsOfOurs = false;
  /// Why some directives of the user's may be left in the text, if they may.
  std::string remainder;
};

/// `text`, which is that of the file `path`, without the directives that are not to take effect.
Sifted siftDirectives(const std::string& text, const std::string& path, const Dialect& dialect,
                      const Awake& ours, const Awake& theirs);

/// The line marker which says that the next line is `line` of `path`.
std::string lineMarker(int line, const std::string& path);

} // namespace polyloom::driver
