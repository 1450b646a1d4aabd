#pragma once

#include "scan/code.hpp"

namespace polyloom {

/// `variable ≡ offset (mod step)`.
struct Congruence {
  Int step = 1;
  Quasi offset;
  friend bool operator==(const Congruence&, const Congruence&) = default;

  /// That `variable` lies `residue` beyond one of the stride's values.
  [[nodiscard]] Constraint on(int variable, const Int& residue = 0) const;
};

/// The stride of `variable`, given the variables before it.
Congruence strideOf(const Polyhedron& domain, int variable);

/// A short stride within which each of `strides` has fixed places, and which starts at `lower` if
/// it can. Nothing if there is none, or if one of them takes every value.
std::optional<Congruence> commonPeriod(const std::vector<Congruence>& strides, const Limit& lower);

} // namespace polyloom
