#include "lower/placement.hpp"

#include "solve/elimination.hpp"
#include "support/ranges.hpp"

namespace polyloom {

Placement::Placement(int parameters, int counters, std::vector<Quasi> loops)
    : parameters_(parameters), counters_(counters), loops_(std::move(loops)) {
  for (int l = 0; l < count(loops_); ++l) {
    if (!loops_[l].isAffine()) continue;
    Affine row = reduced(loops_[l].affine - Affine::variable(parameters_ + counters_ + l));
    for (int v = parameters_; v < parameters_ + counters_; ++v) {
      if (!row.uses(v)) continue;
      pivots_.emplace_back(v, std::move(row));
      break;
    }
  }
}

Affine Placement::reduced(Affine row) const {
  for (const auto& [counter, equality] : pivots_) cancel(row, counter, equality);
  return row;
}

std::optional<Quasi> Placement::express(const Quasi& value) const {
  if (value.size() > parameters_)
    for (int l = 0; l < count(loops_); ++l)
      if (loops_[l] == value) return Affine::variable(parameters_ + l);
  std::optional<Quasi> result = expressAffine(value.affine);
  for (const Quasi::Floor& floor : value.floors) {
    const std::optional<Quasi> numerator = express(floor.numerator);
    if (!result || !numerator) return std::nullopt;
    result = *result + floor.factor * floorDiv(*numerator, floor.divisor);
  }
  return result;
}

std::optional<Quasi> Placement::expressAffine(const Affine& value) const {
  const int result = parameters_ + counters_ + count(loops_);
  Affine row = reduced(value - Affine::variable(result));
  if (row.usesAny(parameters_, counters_)) return std::nullopt;
  const Int divisor = -row[result];
  row.set(result, 0);
  std::vector<int> where = consecutive(0, parameters_);
  where.resize(parameters_ + counters_, -1);
  append(where, consecutive(parameters_, count(loops_)));
  return floorDiv(Quasi(row.renumbered(where)), divisor);
}

} // namespace polyloom
