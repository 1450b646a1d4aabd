#pragma once

#include "../dice.hpp"
#include "model/program.hpp"
#include "oracle.hpp"

/// Random inputs for the property tests.
namespace polyloom::samples {

/// A budget that no sample uses up.
constexpr std::int64_t plenty = 100'000'000;

/// With coefficients up to `largest` in magnitude.
Affine randomAffine(Dice& dice, int dims, int largest);
/// A few inequalities, equalities, floors and remainders.
Conjunction randomCondition(Dice& dice, int dims);
Polyhedron polyhedronOf(int dims, const Conjunction& condition);
Set randomSet(Dice& dice, int dims, int pieces);

/// An imperfect nest with one parameter: triangular bounds, strides, conditions and downward loops,
/// around statements with certain, conditional and unknown accesses. Bodies are empty.
Region randomRegion(Dice& dice);

struct Instance {
  int statement = 0;
  /// The parameter, then the counters.
  oracle::Point point;
  friend auto operator<=>(const Instance&, const Instance&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Instance& instance) {
    out << 'S' << instance.statement + 1;
    for (const std::int64_t x : instance.point) out << ' ' << x;
    return out;
  }
};

/// The instances of a region whose one parameter is `n`, in their original order.
std::vector<Instance> instancesOf(const Region& region, int n);

} // namespace polyloom::samples
