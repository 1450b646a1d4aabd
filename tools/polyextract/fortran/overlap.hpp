#pragma once

#include "extract/excerpt.hpp"
#include "fortran/lower.hpp"
#include "symbolic/symbols.hpp"

namespace polyloom::fortran {

/// A variable and its components, without subscripts. Each is one array of the model.
struct Designator {
  std::vector<const Entity*> path;
  std::vector<std::string> names;
  Type type;
  /// Of its first mention.
  int offset = 0;
  bool isWritten = false;

  [[nodiscard]] std::string text() const { return join(names, "%"); }
};

/// Conditions under which none of `all` that is written overlaps another. The standard says so of
/// most. Throws a Refusal where no test can tell.
std::vector<std::string> overlapTests(const std::vector<Designator>& all,
                                      const Vocabulary& vocabulary);

} // namespace polyloom::fortran
