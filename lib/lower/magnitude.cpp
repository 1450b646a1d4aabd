#include "lower/magnitude.hpp"

#include <cmath>

namespace polyloom {
namespace {

constexpr int mostBits = 40;
constexpr int fewestBits = 8;
/// Half of the range, which leaves room for a loop's last step and for rounding.
constexpr double largestValue = 0x1p62;

/// Follows the greatest magnitude of each variable through the code.
class Magnitudes {
public:
  /// The variables from `parameters` up to `end` are tile sizes.
  Magnitudes(int parameters, int end, int bits) : variables_(parameters, std::ldexp(1, bits)) {
    variables_.resize(end, largestTileSize);
  }

  [[nodiscard]] bool allFit() const { return allFit_; }

  double of(const Quasi& value) {
    double sum = std::abs(value.affine.constant().approximate());
    for (int v = 0; v < value.affine.size(); ++v)
      if (value.affine.uses(v)) sum += std::abs(value.affine[v].approximate()) * variables_.at(v);
    for (const Quasi::Floor& floor : value.floors)
      sum += std::abs(floor.factor.approximate()) *
             (of(floor.numerator) / floor.divisor.approximate() + 1);
    allFit_ = allFit_ && sum < largestValue;
    return sum;
  }

  double of(const Limit& lists) {
    double greatest = 0;
    for (const std::vector<Quasi>& list : lists)
      for (const Quasi& value : list) greatest = std::max(greatest, of(value));
    return greatest;
  }

  /// A constant stands alone on its side of a comparison with one variable.
  void visit(const std::vector<Conjunction>& condition) {
    for (const Conjunction& conjunction : condition) {
      for (const Constraint& test : conjunction) {
        const Affine& terms = test.value.affine;
        const bool isAlone = test.value.isAffine() && !terms.usesAny(0, terms.size() - 1);
        of(isAlone ? test.value - terms.constant() : test.value);
      }
    }
  }

  void visit(const Code& code) {
    visit(code.condition);
    of(code.loop.work);
    for (const Quasi& index : code.action.indices) of(index);
    if (code.variable >= 0) {
      const double greatest = std::max(of(code.lower), of(code.upper));
      variables_.resize(std::max(count(variables_), code.variable + 1));
      variables_[code.variable] = greatest;
    }
    for (const Code& child : code.children) visit(child);
  }

private:
  std::vector<double> variables_;
  bool allFit_ = true;
};

bool fits(const Kernel& kernel, Magnitudes magnitudes) {
  for (const SharedSize& size : kernel.sharedSizes) magnitudes.of(Limit{size.lengths});
  magnitudes.visit(kernel.context);
  magnitudes.visit(kernel.code);
  magnitudes.visit(kernel.exits);
  magnitudes.visit(kernel.probes);
  magnitudes.of(kernel.work);
  for (const Buffer& buffer : kernel.buffers)
    for (const Limit& extent : buffer.extents) magnitudes.of(extent);
  for (const Volume& volume : kernel.room)
    for (const Limit& extent : volume.extents) magnitudes.of(extent);
  for (const Footprint& footprint : kernel.footprints) {
    magnitudes.visit(footprint.rows);
    for (const Limit& limit : footprint.lower) magnitudes.of(limit);
    for (const Limit& limit : footprint.upper) magnitudes.of(limit);
  }
  return magnitudes.allFit();
}

} // namespace

int safeParameterBits(const Kernel& kernel, int parameters) {
  int end = std::max(parameters, kernel.tileSize + 1);
  for (const SharedSize& size : kernel.sharedSizes) end = std::max(end, size.variable + 1);
  for (int bits = mostBits; bits >= fewestBits; --bits)
    if (fits(kernel, Magnitudes(parameters, end, bits))) return bits;
  throw Unscannable("its numbers are so large that a loop bound could overflow");
}

} // namespace polyloom
