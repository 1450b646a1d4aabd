#pragma once

#include "kernel.hpp"

namespace polyloom::random {

/// Arrays have the subscripts 0 to `projectExtent - 1`, in both languages.
inline constexpr int projectExtent = 20;
inline constexpr int projectParts = 3;

/// A procedure of a project, and what its callers know of it.
struct Routine {
  enum class Kind : std::uint8_t {
    /// A function of a value `v` and an index `i`.
    Cell,
    /// Sets the row `out` from the row `in`, given the size `n` and the row's number `j`.
    Row,
    /// These have the size `n` and the matrices `a` and `b`.
    Sweep,
    Boundary,
    Kernel,
  };

  Kind kind = Kind::Cell;
  Text name;
  /// The number of its part, or `projectParts` for the file of the kernels.
  int file = 0;
  /// In C and in the file of the kernels: whether it stands after its caller.
  bool isLate = false;
};

/// How Fortran procedures share the globals of a program.
enum class Sharing : std::uint8_t { Module, Common };

/// The statements of a procedure, which both languages spell from one plain notation:
///
///     for i FIRST LAST | for i FIRST LAST down | if CONDITION | else | end | call NAME ARGUMENTS
///
/// and assignments, `return`, `fail`, `swap` and `report`. Elements are `a[j][i]`, a row is `<a
/// j>`, and the globals are `G` (a matrix), `W` (a row), `X` (a real), `K` and `CALLS` (integers).
/// `SCALE` and `OWN` are a constant and a variable of which each file has its own.
struct Statements {
  Texts lines;
  /// The procedures that it calls.
  std::vector<Routine> callees;
};

/// The procedures of one program. Each calls only earlier ones, and the kernel is the last.
std::vector<Routine> routinesOf(int seed);

/// Each `version` has other statements.
Statements statementsOf(const std::vector<Routine>& all, int index, int seed, int version,
                        bool isFortran);

} // namespace polyloom::random
