#include "distribute/cuts.hpp"
#include "distribute/distribution.hpp"
#include "distribute/obstacles.hpp"
#include "distribute/traffic.hpp"
#include "model/cost_constants.hpp"
#include "support/text.hpp"

#include <ranges>

namespace polyloom {
namespace {

/// A multiple of `value` as it would be without rounding, and without parameters and constant.
Affine slopeOf(const Quasi& value, int parameters) {
  Int scale = 1;
  for (const Quasi::Floor& floor : value.floors) scale = lcm(scale, floor.divisor);
  Affine slope = scale * value.affine;
  for (const Quasi::Floor& floor : value.floors)
    slope.addMultiple(floor.factor * floorDiv(scale, floor.divisor), floor.numerator.affine);
  slope.setConstant(0);
  for (int p = 0; p < parameters; ++p) slope.set(p, 0);
  if (!slope.isConstant()) slope.divide(slope.content());
  return slope;
}

/// The subscripts of the first array that a statement writes.
std::vector<Affine> writtenSubscripts(const Region& region, int statement) {
  for (const Access& access : region.statements[statement].accesses)
    if (access.writes() && region.arrays[access.array].rank > 0)
      return affineSubscripts(region, access).value_or(std::vector<Affine>());
  return {};
}

const Piece& deepestPiece(const Nest& nest) {
  return *std::ranges::max_element(nest.pieces(), {},
                                   [](const Piece& piece) { return piece.domain.dims(); });
}

/// Ranks a choice of places: 0 if they follow the outermost subscript of the result, so that a rank
/// owns whole rows, and more for each later subscript or a reversed order.
int distanceFromRows(const Nest& nest, const Values& places) {
  const int parameters = nest.region().parameterCount();
  const int s = deepestPiece(nest).statement;
  const Affine slope = slopeOf(places.at(s), parameters);
  const std::vector<Affine> subscripts = writtenSubscripts(nest.region(), s);
  for (int d = 0; d < count(subscripts); ++d) {
    const Affine own = slopeOf(subscripts[d], parameters);
    if (!slope.isConstant() && (own == slope || own == -slope))
      return 2 * d + (own == slope ? 0 : 1);
  }
  return 2 * mostSharedDimensions;
}

bool hasParallelLoop(const Node& node) {
  return std::ranges::any_of(node.children, [](const Node& child) {
    return (child.kind == Node::Kind::Loop && child.mode == Node::Mode::Parallel) ||
           hasParallelLoop(child);
  });
}

template <class PlaceOf>
Stage stageWith(const Cut& cut, std::int64_t cycle, const PlaceOf& placeOf) {
  Stage stage{.path = cut.path, .cycle = cycle};
  for (const int s : cut.nest.statements()) stage.places[s] = placeOf(s);
  return stage;
}

/// The places that a parallel loop could give: its counter; for a loop over tiles, the iterations
/// within them; and in a wavefront, other combinations of its tile and the wave.
std::vector<Stage> candidatesOf(const Cut& cut, const Node& loop) {
  const Quasi& sample = loop.values.at(deepestPiece(cut.nest).statement);
  const auto valueOf = [&](int s) { return loop.values.at(s); };
  if (sample.isAffine()) return {stageWith(cut, cost::rowsPerBlock, valueOf)};
  std::vector<Stage> candidates;
  const Int& size = sample.floors[0].divisor;
  if (size < INT32_MAX)
    candidates.push_back(stageWith(cut, size.small(), [&](int s) {
      const Quasi value = valueOf(s);
      return value.isAffine() ? size * value : value.floors[0].numerator;
    }));
  candidates.push_back(stageWith(cut, 1, valueOf));
  for (const Node* step : cut.steps()) {
    const auto waveOf = [&](int s) { return step->values.at(s); };
    candidates.push_back(stageWith(cut, 1, [&](int s) { return waveOf(s) - valueOf(s); }));
    const Quasi other = waveOf(deepestPiece(cut.nest).statement) - sample;
    if (other.floors.size() != 1 || size * other.floors[0].divisor > INT32_MAX) continue;
    // The difference of the two tiles' origins, in the largest unit.
    const Int unit = gcd(size, other.floors[0].divisor);
    const Int own = floorDiv(size, unit);
    const Int others = floorDiv(other.floors[0].divisor, unit);
    for (const int sign : {1, -1})
      candidates.push_back(
          stageWith(cut, cost::skewedTilesPerBlock * (own + others).small(), [&](int s) {
            return Int(sign) * (others * (waveOf(s) - valueOf(s)) - own * valueOf(s));
          }));
  }
  return candidates;
}

/// The best places for a cut. Where nothing is parallel, they are the rows that are written, if
/// those are independent, and otherwise all the same.
Stage stageAt(const Cut& cut) {
  std::vector<Stage> candidates;
  for (const Node* node = cut.nodes.back();
       !node->children.empty() && node->children[0].mode == Node::Mode::Parallel;
       node = node->children.data())
    append(candidates, candidatesOf(cut, node->children[0]));
  std::ranges::stable_sort(
      candidates, {}, [&](const Stage& stage) { return distanceFromRows(cut.nest, stage.places); });
  candidates.push_back(stageWith(cut, cost::rowsPerBlock, [&](int s) {
    const std::vector<Affine> subscripts = writtenSubscripts(cut.nest.region(), s);
    return subscripts.empty() ? Affine() : subscripts[0];
  }));
  for (Stage& stage : candidates)
    if (cut.nest.isParallel(stage.places)) return std::move(stage);
  return stageWith(cut, 0, [](int) { return Affine(); });
}

std::vector<Stage> stagesBelow(const Cut& cut) {
  const Node& node = *cut.nodes.back();
  if (!hasParallelLoop(node) || node.children[0].mode == Node::Mode::Parallel)
    return {stageAt(cut)};
  const std::optional<std::vector<Cut>> children = cut.children();
  if (!children) return {stageAt(cut)};
  std::vector<Stage> stages;
  for (const Cut& child : *children) append(stages, stagesBelow(child));
  // Steps after which nothing would be sent stay inside the stage.
  if (stages.size() == 1 && cut.nest.isParallel(stages[0].places)) stages[0].path = cut.path;
  return stages;
}

/// Whether all places have about the same work in every step, so that one block each is fair.
bool isEven(const Cut& cut, const Stage& stage) {
  const int parameters = cut.nest.region().parameterCount();
  const Piece& piece = deepestPiece(cut.nest);
  const Affine place = slopeOf(stage.places.at(piece.statement), parameters);
  const std::vector<int> counters = consecutive(parameters, piece.domain.dims() - parameters);
  const auto usesAny = [&](const Affine& row, bool ofPlace) {
    return std::ranges::any_of(counters,
                               [&](int v) { return row.uses(v) && place.uses(v) == ofPlace; });
  };
  const auto couples = [&](const Affine& row) { return usesAny(row, true) && usesAny(row, false); };
  Polyhedron shape = piece.domain.shadow();
  shape.removeRedundant();
  return std::ranges::none_of(shape.system().equalities, couples) &&
         std::ranges::none_of(shape.system().inequalities, couples) &&
         std::ranges::none_of(cut.steps(), [&](const Node* step) {
           return usesAny(slopeOf(step->values.at(piece.statement), parameters), true);
         });
}

/// Gives each rank one block of a stage whose work is even. But stages in one loop whose places are
/// rows all get the largest cycle among them, so that a row has the same owner in each.
void settleCycles(const std::vector<Cut>& cuts, std::vector<Stage>& stages) {
  const auto goesWith = [&](int k, int other) {
    const auto hasRows = [&](int j) {
      return stages[j].places.at(deepestPiece(cuts[j].nest).statement).isAffine();
    };
    const std::vector<const Node*> steps = cuts[k].steps();
    return hasRows(k) && hasRows(other) && !steps.empty() && contains(cuts[other].nodes, steps[0]);
  };
  for (int k = 0; k < count(stages); ++k)
    if (isEven(cuts[k], stages[k])) stages[k].cycle = 0;
  for (int k = 0; k < count(stages); ++k)
    for (int other = 0; other < count(stages); ++other)
      if (goesWith(k, other)) stages[k].cycle = std::max(stages[k].cycle, stages[other].cycle);
}

} // namespace

Distribution distribute(const Region& region, const Dependences& dependences, const Plan& plan,
                        Language language, bool always) {
  if (std::string why = obstacleToDistributing(region, dependences, language); !why.empty())
    return {.reason = std::move(why)};
  const Cut whole = Cut::whole(region, dependences, plan);
  if (plan.keepsOriginal || whole.nest.pieces().empty() || !hasParallelLoop(plan.tree))
    return {.reason = "it has no parallel loop"};
  Distribution result{.stages = stagesBelow(whole),
                      .leastWork = always ? 0 : cost::leastDistributedWork};
  if (count(result.stages) > mostStages)
    return {.reason = "it has more than " + counted(mostStages, "stage")};
  const std::vector<Cut> cuts = provenCuts(region, dependences, plan, result);
  settleCycles(cuts, result.stages);
  const auto isSpread = [](const Stage& stage) {
    return !std::ranges::all_of(stage.places | std::views::values, &Quasi::isConstant);
  };
  if (std::ranges::none_of(result.stages, isSpread))
    return {.reason = "its parallel loops share a reduction or a temporary"};
  if (std::string why = always ? "" : obstacleToGaining(dependences, result.stages, cuts);
      !why.empty())
    return {.reason = std::move(why)};
  try {
    trafficOf(dependences, result.stages, cuts);
  } catch (const OutOfBudget&) {
    return {.reason = "its messages are too intricate to derive"};
  }
  return result;
}

} // namespace polyloom
