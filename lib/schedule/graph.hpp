#pragma once

#include "arith/matrix.hpp"
#include "deps/dependences.hpp"
#include "model/cost_constants.hpp"

#include <map>
#include <memory>

namespace polyloom {

using cost::greatestSmallBound;

inline bool isSmall(const Affine& value) {
  return value.isConstant() && abs(value.constant()) <= greatestSmallBound;
}

/// One target loop: its value for each statement, over the parameters and the statement's counters.
using Row = std::map<int, Affine>;

/// How the scheduler measures a counter x: as `direction · (x - origin)`. Rows are sums of such
/// measures, if possible with no negative factor, plus a small constant.
struct Measure {
  /// Over the parameters.
  Affine origin;
  int direction = 1;

  friend bool operator==(const Measure&, const Measure&) = default;
};

/// A measure for each counter of a statement.
using Frame = std::vector<Measure>;

/// From 0, in the directions of the source's loops.
Frame sourceFrame(const Statement& statement);

/// What is to be scheduled.
struct Task {
  const Region& region;
  const Dependences& dependences;
  /// One for each statement; none stands for the source's.
  std::vector<Frame> frames;
  bool reassociate = false;
};

/// A vertex or a ray of a set of pairs of instances. An affine function is non-negative on the
/// whole set if it is on each of them.
struct Generator {
  /// Counters are taken from their origins. Empty in a self dependence, whose `target` is the
  /// distance.
  Vector source;
  Vector target;
  /// A vertex's denominator; 0 for a ray.
  Int weight;

  friend bool operator==(const Generator&, const Generator&) = default;
  friend std::strong_ordering operator<=>(const Generator&, const Generator&) = default;
};

/// The generators of a polyhedron that holds a dependence's pairs for all values of the parameters.
using Hull = std::vector<Generator>;

struct Edge {
  int source = 0;
  int target = 0;
  /// As `orderIndex` gives it.
  int order = 0;
  /// The depth of the temporary that it runs through, or 0.
  int tiedDepth = 0;
  /// Whether it lies within one iteration of one loop body, and its ends are to stay so.
  bool isLocal = false;
  /// Whether it only orders the updates of a reduction, and so may be reversed.
  bool isReduction = false;
  /// The pairs that no row has put in order yet.
  Polyhedron pairs;
  /// The first of the dependences that it stands for.
  const Dependence* dependence = nullptr;
};

/// Statements that the rows so far treat as one loop body, and the edges between them that are
/// not yet satisfied. Both are sorted indices.
struct Group {
  std::vector<int> statements;
  std::vector<int> edges;
};

/// The dependences that a schedule has to respect.
class DependenceGraph {
public:
  /// Straight-line statements stay together if they pass values through a temporary of their
  /// iteration; with `keepsBodies`, whenever they depend on each other.
  DependenceGraph(const Task& task, bool keepsBodies);

  [[nodiscard]] Group whole() const;
  [[nodiscard]] const Frame& frame(int statement) const { return frames_[statement]; }
  [[nodiscard]] const Edge& edge(int e) const { return edges_[e]; }
  /// Throws `OutOfBudget`.
  const Hull& hull(int e, Budget& budget);
  /// Whether the distance of edge `e` along `row` has a constant bound; with `within`, among
  /// the pairs that stay near in that legal row. Throws `OutOfBudget`.
  bool isBounded(int e, const Row& row, Budget& budget, const Row* within = nullptr);
  /// Keeps the pairs of edge `e` that tie in all `rows`, which must be legal. False if none does.
  bool restrictToTies(int e, const std::vector<Row>& rows);

private:
  void markLocalEdges(bool keepsBodies);
  [[nodiscard]] Int distance(const Edge& edge, const Row& row, const Generator& generator) const;
  [[nodiscard]] Polyhedron relaxed(const Edge& edge, bool keepsBounds) const;
  const std::optional<Hull>& hullOf(const Edge& edge, const Polyhedron& pairs, Budget& budget);

  const Region& region_;
  std::vector<Frame> frames_;
  std::vector<Edge> edges_;
  /// For each edge; null until it is needed.
  std::vector<const Hull*> hulls_;
  /// By the source's dimensions, all dimensions and the constraints; few dependences differ in
  /// those. Copies of the graph share it.
  using Known = std::map<std::tuple<int, int, System>, std::optional<Hull>>;
  std::shared_ptr<Known> known_ = std::make_shared<Known>();
};

/// `group` in `parts`, which are sorted lists of its statements; edges between two parts are
/// dropped.
std::vector<Group> split(const DependenceGraph& graph, const Group& group,
                         const std::vector<std::vector<int>>& parts);

} // namespace polyloom
