#pragma once

#include "ir/expr.hpp"
#include "sets/quasi.hpp"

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

  [[nodiscard]] Quality qualityAt(int level) const {
    return level < count(qualities) ? qualities[level] : Quality::Order;
  }
  [[nodiscard]] bool claimsParallel(int level) const {
    return qualityAt(level) == Quality::Parallel || qualityAt(level) == Quality::Reduction;
  }
};

/// The outcome of a pure expression of the source language, which the model does not look into.
struct Outcome {
  /// Its variables are Index nodes. It has no Element.
  Expr test;
  bool holds = true;
  friend bool operator==(const Outcome&, const Outcome&) = default;
};

/// The instances of a source statement that a piecewise mapping maps alike.
struct Portion {
  int statement = 0;
  /// Disjoint within the statement's domain. An instance must meet one.
  std::vector<Conjunction> cases = std::vector<Conjunction>(1);
  /// It must also have all of these.
  std::vector<Outcome> outcomes;
};

/// A region's space-time mapping. Instances run in the lexicographic order of their rows, where a
/// missing row is 0; those that tie run in their original order.
struct Mapping {
  /// One for each statement of the region; or, if there are portions, for each of those.
  std::vector<StatementMap> statements;
  /// Whether floating-point reductions may be reordered.
  bool reassociate = false;
  /// None unless the mapping is piecewise. They are sorted by statement, and each instance is in
  /// exactly one. Passes work on the region that `split` makes of them, and ignore this list.
  std::vector<Portion> portions;
};

} // namespace polyloom
