#pragma once

#include "kernel.hpp"

namespace polyloom::random {

/// A function with one `int` argument, `given`, that the kernel calls as `callee0`, `callee1`, ...
struct Callee {
  enum class Place : std::uint8_t {
    Before,
    After,
    OtherFile,
    /// Before the kernel, under the name of a library function or an intrinsic.
    Disguised,
    /// In C, a weak default that the other file replaces. In Fortran, an internal procedure.
    Special,
  };

  Text name;
  Place place = Place::Before;
  /// An assignment to a global in the kernel's plain text, or nothing.
  Text effect;
  /// An `int` from -4 to 4 in the kernel's plain text. A procedure has none.
  Text result;
};

/// What lies around a kernel's loops in a real program.
struct Surroundings {
  /// The kernel's scalars and arrays that are globals or module variables.
  std::set<Text> globals;
  /// Whether each thread has its own copy of those.
  bool arePerThread = false;
  /// Whether the other file defines them.
  bool areElsewhere = false;
  std::vector<Callee> callees;
  /// Whether the kernel starts with a directive that changes its result if OpenMP is on.
  bool hasDirective = false;
  /// Whether the kernel tests `setting`, a constant that depends on the compiler's flags. Only C.
  bool hasSetting = false;
};

/// Chooses surroundings for a finished kernel, and puts their calls and tests into its body. Also
/// adds operations that raise floating-point exceptions or set `errno`.
Surroundings surround(Kernel& kernel);

} // namespace polyloom::random
