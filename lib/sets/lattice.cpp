#include "sets/lattice.hpp"

#include "solve/elimination.hpp"

#include <algorithm>

namespace polyloom {
namespace {

constexpr int longestPeriod = 16;

/// The x with `value · x ≡ 1 (mod modulus)`, by Euclid's algorithm. The two must be coprime.
Int inverseOf(const Int& value, const Int& modulus) {
  const Int rest = floorMod(value, modulus);
  if (rest <= 1) return 1;
  return floorMod(floorDiv(1 - inverseOf(modulus, rest) * modulus, rest), modulus);
}

/// `value` with each coefficient replaced by its remainder.
Quasi reduced(Quasi value, const Int& modulus) {
  value.affine.setConstant(floorMod(value.affine.constant(), modulus));
  for (int v = 0; v < value.affine.size(); ++v)
    value.affine.set(v, floorMod(value.affine[v], modulus));
  for (Quasi::Floor& floor : value.floors) floor.factor = floorMod(floor.factor, modulus);
  std::erase_if(value.floors, [](const Quasi::Floor& floor) { return floor.factor.isZero(); });
  return value;
}

} // namespace

Constraint Lattice::on(int variable, const Int& residue) const {
  return {floorMod(Quasi(Affine::variable(variable)) - offset - residue, step), true};
}

// Each equality says a·v + r ≡ 0 (mod m). With v = offset + step·k so far, and g = gcd(a·step, m),
// that is (a·step / g)·k ≡ -(a·offset + r) / g (mod m / g), where the division is exact at every
// point of the domain. Solving for k refines the stride.
Lattice latticeOf(const Polyhedron& domain, int variable) {
  System lattice{domain.system().equalities, {}};
  Lattice stride;
  if (!eliminateEqualities(lattice, variable + 1)) return stride;
  for (Affine row : lattice.equalities) {
    const int last = row.size() - 1;
    if (last <= variable || !row.uses(variable)) continue;
    const Int factor = row[variable];
    const Int common = gcd(factor * stride.step, row[last]);
    const Int modulus = floorDiv(abs(row[last]), common);
    if (modulus == 1) continue;
    row.set(variable, 0);
    row.set(last, 0);
    const Quasi rest = floorDiv(reduced(-(factor * stride.offset + row), common * modulus), common);
    const Int inverse = inverseOf(floorDiv(factor * stride.step, common), modulus);
    stride.offset = stride.offset + stride.step * reduced(inverse * rest, modulus);
    stride.step *= modulus;
  }
  return stride;
}

std::optional<Lattice> commonPeriod(const std::vector<Lattice>& strides,
                                    const std::optional<Affine>& first) {
  Int period = 1;
  std::vector<Quasi> starts;
  if (first) starts.emplace_back(*first);
  for (const Lattice& stride : strides) {
    if (stride.step == 1) return std::nullopt;
    period = lcm(period, stride.step);
    starts.push_back(stride.offset);
  }
  if (period > longestPeriod) return std::nullopt;
  for (const Quasi& start : starts) {
    const auto hasFixedPlaces = [&](const Lattice& stride) {
      return reduced(stride.offset - start, stride.step).isConstant();
    };
    if (std::ranges::all_of(strides, hasFixedPlaces)) return Lattice{period, start};
  }
  return std::nullopt;
}

} // namespace polyloom
