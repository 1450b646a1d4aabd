#include "schedule/graph.hpp"

#include "deps/order.hpp"
#include "solve/elimination.hpp"
#include "solve/generators.hpp"

#include <set>

namespace polyloom {
namespace {

/// What one call to PPL takes from the budget if it finds the generators, and if it gives up.
constexpr std::int64_t generatorsCost = 2'000;
constexpr std::int64_t failureCost = 200'000;

/// Rewrites a self dependence over the distance vector, which takes the target's place.
System overDistances(System pairs, int firstOfSource, int depth) {
  for (int c = firstOfSource; c < firstOfSource + depth; ++c)
    pairs.substitute(c + depth, Affine::variable(c) + Affine::variable(c + depth));
  return pairs;
}

/// Takes a variable of each equality out of the inequalities, so that opposite ones meet.
System withEqualitiesUsed(System system) {
  for (int e = 0; e < count(system.equalities); ++e) {
    const Affine equality = system.equalities[e];
    if (equality.isConstant()) continue;
    const int v = equality.size() - 1;
    for (int later = e + 1; later < count(system.equalities); ++later)
      cancel(system.equalities[later], v, equality);
    for (Affine& row : system.inequalities) cancel(row, v, equality);
  }
  system.normalize();
  return system;
}

/// `value`, which is not negative on `pairs`, less its least value there. In a loop with step 2 a
/// distance is at least 2, which the rational hull does not show.
Quasi tightened(Quasi value, const Polyhedron& pairs) {
  for (int k = 0; pairs.locals() > 0 && k < greatestSmallBound && !pairs.allows(-value); ++k)
    value = std::move(value) - 1;
  return value;
}

/// Makes the large coordinates of the vertex `point` small, and returns the rays that lead back
/// there. Coordinates of about one size share a ray, as if that size were a parameter. This keeps
/// large numbers, on which cutting planes make little headway, out of the integer programs.
Matrix pullIn(Vector& point, const Int& denominator) {
  const Int small = denominator * greatestSmallBound;
  Matrix rays;
  for (const Int& coordinate : point) {
    if (abs(coordinate) <= small) continue;
    const Int size = floorDiv(abs(coordinate), denominator) * denominator;
    Vector& ray = rays.emplace_back(point.size());
    for (int c = 0; c < count(point); ++c) {
      if (abs(point[c]) <= small || abs(abs(point[c]) - size) > small) continue;
      ray[c] = point[c].sign();
      point[c] -= ray[c] * size;
    }
  }
  return rays;
}

/// The first `sourceDims` coordinates of `generators` are the source's.
Hull toHull(const Generators& generators, int sourceDims) {
  Hull hull;
  const auto add = [&](const Vector& point, const Int& weight) {
    const auto middle = point.begin() + sourceDims;
    hull.push_back({Vector(point.begin(), middle), Vector(middle, point.end()), weight});
  };
  for (Generators::Vertex vertex : generators.vertices) {
    for (const Vector& ray : pullIn(vertex.numerators, vertex.denominator)) add(ray, 0);
    add(vertex.numerators, vertex.denominator);
  }
  for (const Vector& ray : generators.rays) add(ray, 0);
  for (Vector line : generators.lines) {
    add(line, 0);
    for (Int& coordinate : line) coordinate = -coordinate;
    add(line, 0);
  }
  return hull;
}

/// Whether `edge` stays in one iteration of a loop body, with no inner loop between its ends.
bool isStraight(const Region& region, const Edge& edge) {
  const int depth = region.statements[edge.source].depth();
  return depth > 0 && edge.order == 2 * depth &&
         std::ranges::all_of(consecutive(edge.source + 1, edge.target - edge.source),
                             [&](int s) { return region.statements[s].depth() == depth; });
}

} // namespace

Frame sourceFrame(const Statement& statement) {
  Frame frame;
  for (const Counter& counter : statement.counters) frame.push_back({Affine(), counter.direction});
  return frame;
}

DependenceGraph::DependenceGraph(const Task& task, bool keepsBodies)
    : region_(task.region), frames_(task.frames) {
  const auto& [region, dependences, frames, reassociate] = task;
  if (frames.empty())
    std::ranges::transform(region.statements, std::back_inserter(frames_), sourceFrame);
  // Two statements often conflict in the same pairs through several accesses.
  using Key = std::tuple<int, int, int, int, bool, const System&>;
  std::set<Key> seen;
  for (const Binding& binding : bindingDependences(region, dependences, reassociate)) {
    const Dependence& dependence = *binding.dependence;
    const int order = orderIndex(region, dependence);
    const int tiedDepth =
        binding.temporary < 0 ? 0 : dependences.temporaries[binding.temporary].depth;
    if (seen.emplace(dependence.source, dependence.target, order, tiedDepth, binding.isReduction,
                     dependence.pairs.system())
            .second)
      edges_.push_back({dependence.source, dependence.target, order, tiedDepth, false,
                        binding.isReduction, dependence.pairs, &dependence});
  }
  hulls_.resize(edges_.size());
  markLocalEdges(keepsBodies);
}

/// The statements between the ends of a local edge cannot move apart either.
void DependenceGraph::markLocalEdges(bool keepsBodies) {
  std::vector<bool> staysWithNext(region_.statements.size());
  const auto span = [&](const Edge& edge) {
    return std::ranges::subrange(staysWithNext.begin() + edge.source,
                                 staysWithNext.begin() + edge.target);
  };
  for (const Edge& edge : edges_)
    if ((keepsBodies || 2 * edge.tiedDepth == edge.order) && isStraight(region_, edge))
      std::fill(span(edge).begin(), span(edge).end(), true);
  for (Edge& edge : edges_)
    edge.isLocal = isStraight(region_, edge) && !contains(span(edge), false) &&
                   frames_[edge.source] == frames_[edge.target];
}

Group DependenceGraph::whole() const {
  return {consecutive(0, count(region_.statements)), consecutive(0, count(edges_))};
}

const Hull& DependenceGraph::hull(int e, Budget& budget) {
  if (hulls_[e] != nullptr) return *hulls_[e];
  for (const bool keepsBounds : {true, false}) {
    const std::optional<Hull>& found = hullOf(edges_[e], relaxed(edges_[e], keepsBounds), budget);
    if (found) return *(hulls_[e] = &*found);
  }
  throw OutOfBudget();
}

bool DependenceGraph::isBounded(int e, const Row& row, Budget& budget, const Row* within) {
  return std::ranges::all_of(hull(e, budget), [&](const Generator& generator) {
    return !generator.weight.isZero() || distance(edges_[e], row, generator).isZero() ||
           (within != nullptr && !distance(edges_[e], *within, generator).isZero());
  });
}

bool DependenceGraph::restrictToTies(int e, const std::vector<Row>& rows) {
  Edge& edge = edges_[e];
  const std::vector<int> toTarget =
      parametersThen(region_, region_.parameterCount() + region_.statements[edge.source].depth(),
                     region_.statements[edge.target].depth());
  bool hasChanged = false;
  for (const Row& row : rows) {
    if (const Hull* hull = hulls_[e]) {
      const auto ties = [&](const Generator& g) { return distance(edge, row, g).isZero(); };
      const auto tiesAtVertex = [&](const Generator& g) { return !g.weight.isZero() && ties(g); };
      if (std::ranges::none_of(*hull, tiesAtVertex)) return false;
      if (std::ranges::all_of(*hull, ties)) continue;
    }
    edge.pairs.addEquality(row.at(edge.target).renumbered(toTarget) - row.at(edge.source));
    hasChanged = true;
  }
  if (!hasChanged) return true;
  hulls_[e] = nullptr;
  return edge.pairs.simplify() && !edge.pairs.isIntegerEmpty();
}

Int DependenceGraph::distance(const Edge& edge, const Row& row, const Generator& generator) const {
  const auto valueAt = [&](int statement, const Vector& counters) {
    const Affine& form = row.at(statement);
    Int value = form.constant() * generator.weight;
    for (int c = 0; c < count(frames_[statement]); ++c) {
      const Int& factor = form[region_.parameterCount() + c];
      value += factor * frames_[statement][c].origin.constant() * generator.weight;
      if (!counters.empty()) value += factor * counters[c];
    }
    return value;
  };
  return valueAt(edge.target, generator.target) - valueAt(edge.source, generator.source);
}

/// The pairs of `edge` without the large bounds, or without any, but in their original order.
/// Counters are taken from their origins.
Polyhedron DependenceGraph::relaxed(const Edge& edge, bool keepsBounds) const {
  const Statement& source = region_.statements[edge.source];
  const int parameters = region_.parameterCount();
  const auto fromOrigins = [&](System system) {
    int v = parameters;
    for (const int statement : {edge.source, edge.target}) {
      for (const Measure& measure : frames_[statement]) {
        if (!measure.origin.isZero()) system.substitute(v, Affine::variable(v) + measure.origin);
        ++v;
      }
    }
    return system;
  };
  System system = withEqualitiesUsed(fromOrigins(edge.pairs.system()));
  std::erase_if(system.inequalities, [&](const Affine& bound) {
    return !keepsBounds || bound.constant() > greatestSmallBound;
  });
  Polyhedron ordered(edge.pairs.dims());
  if (const auto order = runsBefore(source, parameters, region_.statements[edge.target],
                                    parameters + source.depth(), edge.order / 2)) {
    ordered.add(*order);
    if (edge.order % 2 == 1) ordered.addInequality(tightened(order->back().value, edge.pairs));
  }
  Polyhedron pairs(edge.pairs.dims(), std::move(system));
  pairs.intersect({pairs.dims(), fromOrigins(ordered.system())});
  return pairs;
}

// From their origins, rows have no parametric terms, so the parameters are projected out. A self
// dependence sees one row at both ends, so only its distance vectors matter.
const std::optional<Hull>& DependenceGraph::hullOf(const Edge& edge, const Polyhedron& pairs,
                                                   Budget& budget) {
  const int sourceDepth = region_.statements[edge.source].depth();
  const bool isSelf = edge.source == edge.target;
  const int sourceDims = isSelf ? 0 : sourceDepth;
  const int dims = sourceDims + region_.statements[edge.target].depth();
  std::vector<int> places(pairs.dims() - dims, -1);
  append(places, consecutive(0, dims));
  const Polyhedron rewritten(
      pairs.dims(), isSelf ? overDistances(pairs.system(), region_.parameterCount(), sourceDepth)
                           : pairs.system());
  System shadow = rewritten.moved(dims, places).shadow().system();
  std::ranges::sort(shadow.equalities);
  std::ranges::sort(shadow.inequalities);

  std::tuple key(sourceDims, dims, std::move(shadow));
  if (const auto found = known_->find(key); found != known_->end()) return found->second;
  const std::optional<Generators> generators = generatorsOf(std::get<System>(key), dims);
  budget.spend(generators ? generatorsCost : failureCost);
  std::optional<Hull>& hull = (*known_)[std::move(key)];
  if (generators) hull = toHull(*generators, sourceDims);
  return hull;
}

std::vector<Group> split(const DependenceGraph& graph, const Group& group,
                         const std::vector<std::vector<int>>& parts) {
  std::vector<Group> result;
  std::vector<int> partOf(group.statements.back() + 1);
  for (const std::vector<int>& part : parts) {
    for (const int s : part) partOf[s] = count(result);
    result.push_back({part, {}});
  }
  for (const int e : group.edges) {
    const Edge& edge = graph.edge(e);
    if (partOf[edge.source] == partOf[edge.target]) result[partOf[edge.source]].edges.push_back(e);
  }
  return result;
}

} // namespace polyloom
