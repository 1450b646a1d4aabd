#include "schedule/graph.hpp"

#include "deps/order.hpp"
#include "solve/generators.hpp"

#include <set>

namespace polyloom {
namespace {

/// What one call to PPL is charged, and one that it gives up.
constexpr std::int64_t generatorsCost = 2'000;
constexpr std::int64_t failureCost = 200'000;

/// Rewrites a self dependence over the distance vector, which takes the target's place.
System overDistances(System pairs, int firstOfSource, int depth) {
  for (int c = firstOfSource; c < firstOfSource + depth; ++c)
    pairs.substitute(c + depth, Affine::variable(c) + Affine::variable(c + depth));
  return pairs;
}

/// The first `sourceDims` coordinates of `generators` are the source's.
Outline toOutline(const Generators& generators, int sourceDims) {
  Outline outline;
  const auto add = [&](const Vector& point, const Int& weight) {
    const auto middle = point.begin() + sourceDims;
    outline.push_back({Vector(point.begin(), middle), Vector(middle, point.end()), weight});
  };
  for (const Generators::Vertex& vertex : generators.vertices)
    add(vertex.numerators, vertex.denominator);
  for (const Vector& ray : generators.rays) add(ray, 0);
  for (Vector line : generators.lines) {
    add(line, 0);
    for (Int& coordinate : line) coordinate = -coordinate;
    add(line, 0);
  }
  return outline;
}

/// Whether `edge` stays in one iteration of a loop body, with no inner loop between its ends.
bool isStraight(const Region& region, const Edge& edge) {
  const int depth = region.statements[edge.source].depth();
  return depth > 0 && edge.order == 2 * depth &&
         std::ranges::all_of(consecutive(edge.source + 1, edge.target - edge.source),
                             [&](int s) { return region.statements[s].depth() == depth; });
}

/// The statements between the ends of a local edge cannot move apart either.
void markLocalEdges(const Region& region, bool keepsBodies, std::vector<Edge>& edges) {
  std::vector<bool> staysWithNext(region.statements.size());
  const auto span = [&](const Edge& edge) {
    return std::ranges::subrange(staysWithNext.begin() + edge.source,
                                 staysWithNext.begin() + edge.target);
  };
  for (const Edge& edge : edges)
    if ((keepsBodies || 2 * edge.tiedDepth == edge.order) && isStraight(region, edge))
      std::fill(span(edge).begin(), span(edge).end(), true);
  for (Edge& edge : edges) edge.isLocal = isStraight(region, edge) && !contains(span(edge), false);
}

} // namespace

DependenceGraph::DependenceGraph(const Region& region, const Dependences& dependences,
                                 bool keepsBodies)
    : region_(region) {
  // Two statements often conflict in the same pairs through several accesses.
  using Key = std::tuple<int, int, int, int, const System&>;
  std::set<Key> seen;
  for (const Binding& binding : bindingDependences(region, dependences, false)) {
    const Dependence& dependence = *binding.dependence;
    const int order = orderIndex(region, dependence);
    const int tiedDepth =
        binding.temporary < 0 ? 0 : dependences.temporaries[binding.temporary].depth;
    if (seen.emplace(dependence.source, dependence.target, order, tiedDepth,
                     dependence.pairs.system())
            .second)
      edges_.push_back({dependence.source, dependence.target, order, tiedDepth, false,
                        dependence.pairs, &dependence});
  }
  outlines_.resize(edges_.size());
  markLocalEdges(region, keepsBodies, edges_);
}

Group DependenceGraph::whole() const {
  return {consecutive(0, count(region_.statements)), consecutive(0, count(edges_))};
}

const Outline& DependenceGraph::outline(int e, Budget& budget) {
  if (outlines_[e] != nullptr) return *outlines_[e];
  for (const bool keepsBounds : {true, false}) {
    const std::optional<Outline>& found =
        outlineOf(edges_[e], relaxed(edges_[e], keepsBounds), budget);
    if (found) return *(outlines_[e] = &*found);
  }
  throw OutOfBudget();
}

bool DependenceGraph::isBounded(int e, const Row& row, Budget& budget) {
  return std::ranges::all_of(outline(e, budget), [&](const Generator& generator) {
    return !generator.weight.isZero() || distance(edges_[e], row, generator).isZero();
  });
}

bool DependenceGraph::restrictToTies(int e, const std::vector<Row>& rows) {
  Edge& edge = edges_[e];
  const std::vector<int> toTarget =
      parametersThen(region_, region_.parameterCount() + region_.statements[edge.source].depth(),
                     region_.statements[edge.target].depth());
  bool hasChanged = false;
  for (const Row& row : rows) {
    if (const Outline* outline = outlines_[e]) {
      const auto ties = [&](const Generator& g) { return distance(edge, row, g).isZero(); };
      const auto tiesAtVertex = [&](const Generator& g) { return !g.weight.isZero() && ties(g); };
      if (std::ranges::none_of(*outline, tiesAtVertex)) return false;
      if (std::ranges::all_of(*outline, ties)) continue;
    }
    edge.pairs.addEquality(row.at(edge.target).renumbered(toTarget) - row.at(edge.source));
    hasChanged = true;
  }
  if (!hasChanged) return true;
  outlines_[e] = nullptr;
  return edge.pairs.simplify() && !edge.pairs.isIntegerEmpty();
}

Int DependenceGraph::distance(const Edge& edge, const Row& row, const Generator& generator) const {
  const auto valueAt = [&](const Affine& form, const Vector& counters) {
    Int value = form.constant() * generator.weight;
    for (int c = 0; c < count(counters); ++c)
      value += form[region_.parameterCount() + c] * counters[c];
    return value;
  };
  return valueAt(row.at(edge.target), generator.target) -
         valueAt(row.at(edge.source), generator.source);
}

/// The pairs of `edge` without the large bounds, or without any, but in their original order.
Polyhedron DependenceGraph::relaxed(const Edge& edge, bool keepsBounds) const {
  System system = edge.pairs.system();
  std::erase_if(system.inequalities, [&](const Affine& bound) {
    return !keepsBounds || bound.constant() > greatestSmallBound;
  });
  Polyhedron pairs(edge.pairs.dims(), std::move(system));
  const Statement& source = region_.statements[edge.source];
  const int parameters = region_.parameterCount();
  if (const auto order = runsBefore(source, parameters, region_.statements[edge.target],
                                    parameters + source.depth(), edge.order / 2))
    pairs.add(*order);
  return pairs;
}

// Rows have no parametric terms, so the parameters are projected out. A self dependence sees one
// row at both ends, so only its distance vectors matter.
const std::optional<Outline>& DependenceGraph::outlineOf(const Edge& edge, const Polyhedron& pairs,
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
  std::optional<Outline>& outline = (*known_)[std::move(key)];
  if (generators) outline = toOutline(*generators, sourceDims);
  return outline;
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
