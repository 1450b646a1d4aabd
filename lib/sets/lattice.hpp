#pragma once

#include "sets/polyhedron.hpp"

namespace polyloom {

/// `variable ≡ offset (mod step)`.
struct Lattice {
  Int step = 1;
  Quasi offset;
  friend bool operator==(const Lattice&, const Lattice&) = default;

  /// That `variable` lies `residue` beyond one of the stride's values.
  [[nodiscard]] Constraint on(int variable, const Int& residue = 0) const;
};

/// The stride of `variable`, given the variables before it.
Lattice latticeOf(const Polyhedron& domain, int variable);

/// A short stride within which each of `strides` has fixed places, and which starts at `first` if
/// it can. Nothing if there is none, or if one of them takes every value.
std::optional<Lattice> commonPeriod(const std::vector<Lattice>& strides,
                                    const std::optional<Affine>& first);

} // namespace polyloom
