#pragma once

#include "deps/dependences.hpp"
#include "model/mapping.hpp"
#include "model/tree.hpp"

/// From mappings as a scheduler or the user gives them to whole and proved ones. Each list has one
/// entry for each region.
namespace polyloom {

struct Mapped {
  /// The program in which each piece of a statement is a statement.
  Analysis target;
  std::vector<Mapping> mappings;
};

struct Planned {
  Analysis target;
  std::vector<Plan> plans;
};

/// Splits the statements of `source` into the portions that `mappings` have.
Mapped withPieces(Analysis source, std::vector<Mapping> mappings);

/// Gives the mappings full rank and classifies their rows. Throws an Error for the first that is
/// illegal or claims a wrong quality.
Mapped provedMappings(Mapped mapped, bool assumeLegal);

/// The plans that do just what the mappings say. They are not proved yet.
Planned literalPlans(Mapped mapped, bool assumeLegal);

/// The plans that keep the original order, on one thread.
Planned originalPlans(Analysis source);

} // namespace polyloom
