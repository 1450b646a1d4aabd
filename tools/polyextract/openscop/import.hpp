#pragma once

#include "format/analysis.hpp"
#include "openscop/document.hpp"

namespace polyloom::openscop {

/// The macro that stands for the body of an entry. Both numbers count from 0.
inline std::string macroOf(int scop, int entry) {
  return "SCOP" + std::to_string(scop + 1) + "_S" + std::to_string(entry + 1);
}

/// A C program with a function for each scop, whose region runs the instances in the order of
/// their scatterings. OpenScop has no types, so each body stays text, in a macro that the
/// statement calls with its iterators.
Analysis importDocument(const Document& document, const std::string& path);

} // namespace polyloom::openscop
