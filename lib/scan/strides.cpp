#include "scan/strides.hpp"

#include "solve/elimination.hpp"

namespace polyloom {
namespace {

constexpr int longestPeriod = 16;

/// The x with `value · x ≡ 1 (mod modulus)`, by Euclid's algorithm. The two must be coprime.
Int inverseOf(const Int& value, const Int& modulus) {
  const Int rest = floorMod(value, modulus);
  if (rest <= 1) return 1;
  return floorMod(floorDiv(1 - inverseOf(modulus, rest) * modulus, rest), modulus);
}

} // namespace

Constraint Stride::on(int variable, const Int& residue) const {
  return {floorMod(Quasi(Affine::variable(variable) - offset - residue), step), true};
}

Stride strideOf(const Polyhedron& domain, int variable) {
  System lattice{domain.system().equalities, {}};
  if (!eliminateEqualities(lattice, variable + 1)) return {};
  for (const Affine& row : lattice.equalities) {
    const int last = row.size() - 1;
    if (last <= variable || !row.uses(variable)) continue;
    const Int step = abs(row[last]);
    if (gcd(row[variable], step) != 1) continue;
    const Int inverse = inverseOf(row[variable], step);
    Affine offset(floorMod(-inverse * row.constant(), step));
    for (int v = 0; v < variable; ++v) offset.set(v, floorMod(-inverse * row[v], step));
    return {step, std::move(offset)};
  }
  return {};
}

std::optional<Stride> commonPeriod(const std::vector<Stride>& strides, const Limit& lower) {
  Int period = 1;
  std::vector<Affine> starts;
  if (lower.size() == 1 && lower[0].size() == 1 && lower[0][0].isAffine())
    starts.push_back(lower[0][0].affine);
  for (const Stride& stride : strides) {
    if (stride.step == 1) return std::nullopt;
    period = lcm(period, stride.step);
    starts.push_back(stride.offset);
  }
  if (period > longestPeriod) return std::nullopt;
  for (const Affine& start : starts) {
    const auto hasFixedPlaces = [&](const Stride& stride) {
      return floorMod((stride.offset - start).content(), stride.step).isZero();
    };
    if (std::ranges::all_of(strides, hasFixedPlaces)) return Stride{period, start};
  }
  return std::nullopt;
}

} // namespace polyloom
