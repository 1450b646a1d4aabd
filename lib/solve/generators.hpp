#pragma once

#include "arith/matrix.hpp"
#include "solve/system.hpp"

#include <optional>

namespace polyloom {

/// A rational polyhedron as the convex hull of its vertices, plus the cone of its rays, plus the
/// span of its lines.
struct Generators {
  struct Vertex {
    Vector numerators;
    Int denominator = 1;
  };
  std::vector<Vertex> vertices;
  Matrix rays;
  Matrix lines;
};

/// The generators of the rational solutions of `system` in `dims` dimensions, from PPL.
/// Nothing if they cost more than a fixed budget.
std::optional<Generators> generatorsOf(const System& system, int dims);

} // namespace polyloom
