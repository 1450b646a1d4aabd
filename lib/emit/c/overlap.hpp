#pragma once

#include "emit/c/printer.hpp"

namespace polyloom {

/// The region that a guard is written for, and what spells it.
struct Guard {
  const Region& region;
  const Plan& plan;
  const Kernel& kernel;
  CVariables& variables;
  Printer& printer;
  /// The variable that says whether the new loops may run.
  const std::string& safe;
};

/// Writes the part of the guard that compares the footprints of the kernel, and opens its journals.
void testOverlap(const Guard& guard, Lines& lines);
/// Writes what follows the new loops, and closes those journals.
void undoIfAbandoned(const Guard& guard, Lines& lines);

} // namespace polyloom
