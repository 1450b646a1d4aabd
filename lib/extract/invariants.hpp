#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// Whether `body` holds loops, and their stores go to the same elements whatever `counter` is.
bool repeatsSweeps(const Tree& body, const Variable* counter);

/// Moves the scalars that get the same value in every step of a time loop in front of it. A scalar
/// that each step sets and all its points read would forbid tiles of several steps.
///
///     for t {                          assume that the loop runs
///       r = dt / (dx * dx);      =>    r = dt / (dx * dx);
///       for i: b[i] = r * ...          for t: for i: b[i] = r * ...
///     }
///
/// Returns whether it has moved any. The model must then pass `checkInvariants`.
bool hoistInvariants(Excerpt& excerpt, Tree& loop);

/// Throws a Refusal if a store in `region` may reach what was read in front of its loops. Only the
/// model tells which pointers lead to one array, and what the guard keeps apart.
void checkInvariants(const Excerpt& excerpt, const Region& region);

} // namespace polyloom::extract
