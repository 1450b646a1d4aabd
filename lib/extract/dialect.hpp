#pragma once

#include <optional>
#include <set>
#include <string>

namespace polyloom {

/// What the compiler and its flags change in the meaning of a program. Where no compiler was asked,
/// the language is the standard's, and the optimiser may do all that GCC's does.
struct Dialect {
  /// Whether a compiler was asked. If not, the guard tests what others might see differently.
  bool isKnown = false;
  /// Of the language C: whether it is C++.
  bool isCxx = false;
  /// Whether it obeys the directives of OpenMP. Nothing if it may obey all of them, some or none.
  std::optional<bool> hasOpenMp;
  bool mayHaveOpenAcc = true;
  /// Whether it is known to get a Fortran BLOCK with loops right inside a parallel construct.
  /// Flang 19 crashes on some, and loses the private variables of others.
  bool hasBlocksInTeams = false;
  /// Whether a signed integer that overflows wraps around or traps.
  bool definesOverflow = false;
  bool aliasesAnyType = false;
  /// Whether the dynamic linker may replace a function that the file defines and exports.
  bool interposes = false;
  /// The library's functions that the program may define in its own way, or whether that is all.
  std::set<std::string> replaceableFunctions;
  bool isFreestanding = false;
  /// Whether functions of other files may be inlined.
  bool optimisesAtLink = false;
  /// Whether Fortran's `exp` and its kin round in one way in vector loops and in another elsewhere.
  bool hasVectorMath = true;
  /// Whether `a*b - c` beside `d*e + f` may become one fused instruction though contraction is off.
  bool fusesAlternatingSums = true;
  /// Whether the local variables of a Fortran procedure, or a flag that it is running, are static.
  bool hasStaticLocals = false;
  /// Whether Fortran's SUM, MAXVAL and their kin treat reals as gfortran does. flang's library
  /// compensates sums, and the loops that it inlines start from other values.
  bool reducesInOrder = true;
  /// Whether -fopenmp would move large local arrays of Fortran to the stack.
  bool movesArraysToStack = true;
  /// Why no loop can be taken, if none can.
  std::string obstacle;
};

} // namespace polyloom
