#pragma once

#include "arith/affine.hpp"

#include <cstdint>
#include <vector>

namespace polyloom {

/// What a target loop is. The values from 0 up are those of `.qual`.
enum class Quality : std::int8_t {
  /// Not said; `trafo` classifies it.
  Unknown = -1,
  /// Said to be space; `trafo` finds out which kind.
  Space = -2,
  Order = 0,
  Time = 1,
  Parallel = 2,
  Forward = 3,
  Reduction = 4,
};

/// Where one statement's instances go in the target program.
struct StatementMap {
  /// The target loops, outermost first, over the parameters and then the statement's counters.
  std::vector<Affine> rows;
  /// Divides every row. Positive.
  Int denominator = 1;
  /// One for each row.
  std::vector<Quality> qualities;
};

/// A region's space-time mapping. Instances run in the lexicographic order of their rows, where a
/// missing row is 0; those that tie run in their original order.
struct Mapping {
  /// One for each statement of the region.
  std::vector<StatementMap> statements;
  /// Whether floating-point reductions may be reordered.
  bool reassociate = false;
};

} // namespace polyloom
