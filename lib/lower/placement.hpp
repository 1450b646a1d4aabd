#pragma once

#include "sets/quasi.hpp"

#include <optional>
#include <vector>

namespace polyloom {

/// The loops around the instances of one statement, solved for the statement's counters.
class Placement {
public:
  /// `loops` are over the parameters and then `counters` counters.
  Placement(int parameters, int counters, std::vector<Quasi> loops);

  /// `value`, which is over the parameters and the counters, in terms of the parameters and the
  /// loops. Nothing if the loops do not determine it.
  [[nodiscard]] std::optional<Quasi> express(const Quasi& value) const;

private:
  [[nodiscard]] std::optional<Quasi> expressAffine(const Affine& value) const;
  [[nodiscard]] Affine reduced(Affine row) const;

  int parameters_;
  int counters_;
  std::vector<Quasi> loops_;
  /// Equalities over the parameters, the counters and the loops, each with the counter it solves.
  std::vector<std::pair<int, Affine>> pivots_;
};

} // namespace polyloom
