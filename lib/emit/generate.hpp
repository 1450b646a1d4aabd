#pragma once

#include "deps/dependences.hpp"
#include "model/tree.hpp"

#include <string>
#include <vector>

namespace polyloom {

struct Generated {
  std::string source;
  /// Whole diagnostics, one for each region that had to stay as it was.
  std::vector<std::string> warnings;
  /// The code that replaces each region, without line directives; empty if it stays.
  std::vector<std::string> blocks;
};

/// The program with each region replaced by the code of its plan. Proves each plan first, and
/// throws an Error if one is not legal. Both lists have one entry for each region.
Generated generate(const Program& program, const std::vector<Dependences>& dependences,
                   const std::vector<Plan>& plans, bool assumeLegal, bool hasLineDirectives);

} // namespace polyloom
