#include "deps/analysis.hpp"
#include "distribute/cuts.hpp"
#include "distribute/obstacles.hpp"
#include "distribute/traffic.hpp"
#include "lower/ranges.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

/// How many of `values` have a long range on `points`, once those before them are given.
int degreeOf(const Polyhedron& points, int parameters, const std::vector<Quasi>& values) {
  const Polyhedron image = imageOf(points, parameters, values).shadow();
  const int length = count(values);
  std::vector<int> second = consecutive(0, parameters);
  append(second, consecutive(parameters + length, length));
  Polyhedron pairs = image.moved(parameters + 2 * length, second);
  pairs.intersect(image);
  int degree = 0;
  for (const int v : consecutive(parameters, length)) {
    const Affine gap = Affine::variable(v + length) - Affine::variable(v);
    if (pairs.allows(gap - cost::shortestDistributedLoop)) ++degree;
    pairs.addEquality(gap);
  }
  return degree;
}

class Degrees {
public:
  explicit Degrees(const Region& region) : region_(region), parameters_(region.parameterCount()) {}

  /// The degree of the instances of `statement`, whose counters follow the parameters in `points`.
  [[nodiscard]] int ofInstances(const Polyhedron& points, int statement) const {
    return degreeOf(points, parameters_,
                    variablesFrom(parameters_, region_.statements[statement].depth()));
  }

  [[nodiscard]] int ofElements(const Piece& piece, const Access& access) const {
    const Set touched = touchedBy(piece.domain, access);
    const auto subscripts = variablesFrom(piece.domain.dims(), region_.arrays[access.array].rank);
    int most = 0;
    for (const Polyhedron& points : touched.pieces())
      most = std::max(most, degreeOf(points, parameters_, subscripts));
    return most;
  }

  /// The degree of the values that `flow` takes to another rank. It counts as 0 between places that
  /// are near each other, since then only the borders of a block cross.
  [[nodiscard]] int ofCrossing(const Dependence& flow, const Piece& from, const Quasi& source,
                               const Piece& to, const Quasi& target) const {
    const Polyhedron pairs =
        flow.pairs.intersected(from.domain)
            .intersected(to.domain.moved(flow.pairs.dims(), targetPlaces(region_, flow)));
    const Quasi gap = target.renumbered(targetPlaces(region_, flow)) - source;
    const bool isFar = pairs.allows(gap - cost::shortestDistributedLoop) ||
                       pairs.allows(-gap - cost::shortestDistributedLoop);
    return isFar ? ofInstances(pairs, flow.source) : 0;
  }

private:
  const Region& region_;
  int parameters_;
};

bool variesInStep(const Cut& cut, const Piece& piece, const Quasi& place) {
  const int parameters = cut.nest.region().parameterCount();
  std::vector<Quasi> values;
  for (const Node* step : cut.steps()) values.push_back(step->values.at(piece.statement));
  const int before = degreeOf(piece.domain, parameters, values);
  values.push_back(place);
  return degreeOf(piece.domain, parameters, values) > before || !place.isAffine();
}

} // namespace

std::string obstacleToGaining(const Dependences& dependences, const std::vector<Stage>& stages,
                              const std::vector<Cut>& cuts) {
  const Region& region = cuts[0].nest.region();
  const Degrees degrees(region);
  std::vector<std::pair<const Piece*, int>> pieces;
  int work = 0;
  for (int k = 0; k < count(cuts); ++k) {
    for (const Piece& piece : cuts[k].nest.pieces()) {
      pieces.emplace_back(&piece, k);
      work = std::max(work, degrees.ofInstances(piece.domain, piece.statement));
    }
  }
  for (const auto& [piece, k] : pieces) {
    const int s = piece->statement;
    for (const Access& access : region.statements[s].accesses)
      if (!usesCopy(dependences, access.array, s) && degrees.ofElements(*piece, access) >= work)
        return "sending " + region.arrays[access.array].name + " would take as long as the work";
    if (degrees.ofInstances(piece->domain, s) == work &&
        !variesInStep(cuts[k], *piece, stages[k].places.at(s)))
      return region.statements[s].name() + " has too few independent iterations";
  }
  const Dependences certain = withCertainWrites(region, dependences);
  for (const Dependence& flow : certain.values)
    for (const auto& [from, k] : pieces)
      for (const auto& [to, l] : pieces)
        if (from->statement == flow.source && to->statement == flow.target &&
            degrees.ofCrossing(flow, *from, stages[k].places.at(flow.source), *to,
                               stages[l].places.at(flow.target)) >= work)
          return "nearly every value that " + region.statements[flow.source].name() +
                 " computes would go to another rank";
  return "";
}

} // namespace polyloom
