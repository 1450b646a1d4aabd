#pragma once

#include "solve/system.hpp"
#include "support/budget.hpp"

#include <cstdint>
#include <optional>

namespace polyloom {

/// Uses the equalities to remove variables from `first` on, which are existential, exactly. What is
/// left of them in equalities are strides: one variable each, which occurs nowhere else.
/// Normalises; false if the system proves to have no solution.
bool eliminateEqualities(System& system, int first);

/// Cancels `v` in `row` with a multiple of `equality`, scaling `row` by a positive number.
void cancel(Affine& row, int v, const Affine& equality);

enum class Shadow : std::uint8_t {
  /// Holds every integer point of the projection, and perhaps more.
  Real,
  /// Holds only integer points of the projection, and perhaps not all.
  Dark,
};

/// One step of Fourier-Motzkin elimination, on a variable that is in no equality.
void eliminate(System& system, int v, Shadow shadow);

struct Candidate {
  int variable = 0;
  /// Whether both shadows are the projection.
  bool isExact = false;
  /// By how many inequalities the system grows.
  int growth = 0;
};

/// The best variable from `first` on to eliminate next, among those that are in no equality.
std::optional<Candidate> cheapestVariable(const System& system, int first);

/// Systems, each with one more equality on `v`, that hold the solutions outside the dark shadow.
std::vector<System> splinters(const System& system, int v, Budget& budget);

/// The Omega test, with the simplex method first where elimination is inexact or grows fast.
bool hasIntegerSolution(System system, Budget& budget);

} // namespace polyloom
