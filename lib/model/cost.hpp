#pragma once

#include "model/program.hpp"

namespace polyloom {

/// The texts of two Calls in Fortran: an assignment to a whole section, and one of its ranges.
inline constexpr std::string_view sectionAssignment = "=";
inline constexpr std::string_view sectionRange = ":";

/// Whether `expr` itself may call a function of which gfortran knows a vector form with other bits.
bool mayRoundOtherwiseInVectors(const Expr& expr);

/// Roughly how many simple operations one run of `expr` takes; at least 1.
int operationsIn(const Expr& expr);

/// The most values that a counter takes in one run of its loop, if two of its bounds show that.
std::optional<Int> constantLength(const Polyhedron& domain, int counter);

/// Whether the last subscript of an array is known to count adjacent elements.
bool isDense(const Array& array);

} // namespace polyloom
