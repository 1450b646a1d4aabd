#pragma once

#include "deps/nest.hpp"
#include "deps/pivots.hpp"
#include "deps/tile_parameters.hpp"
#include "model/cost_constants.hpp"
#include "tile/tile.hpp"

#include <memory>
#include <optional>

namespace polyloom {

using Nodes = std::vector<Node>;

/// What stays the same while one region is planned.
struct Job {
  const Region& region;
  const Dependences& dependences;
  const TileOptions& options;
  /// The rows of the mapping, then those of the original order. Whatever legal loops and parts
  /// stand around some instances, these rows are a legal order for them.
  std::vector<Values> order;
  /// Whether tiles that depend on each other form pipelines, and not waves with barriers between.
  bool isAsynchronous = false;
  TileParameters parameters;
};

/// A row that a loop around has cut into tiles: of a constant `size`, or of one that is read at run
/// time.
struct Tiled {
  Values row;
  /// If it is 0, the tiles have `extent` values from `origin` on, and `name` is that of their loop.
  std::int64_t size = 0;
  Affine origin;
  Affine extent;
  std::string name;
};

/// A place in the tree that is being built. It knows the instances that reach it, and holds the
/// chain of loops and other nodes that a shape has added there. A shape that declines just drops
/// its copy.
///
/// A row is one dimension of the mapping: a value for each statement. It becomes a loop, or, if it
/// is constant for each statement, a sequence of parts.
class Site {
public:
  Site(const Job& job, Nest nest) : job_(&job), nest_(std::make_shared<Nest>(std::move(nest))) {}

  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] const Region& region() const { return job_->region; }
  [[nodiscard]] const Machine& machine() const { return job_->options.machine; }
  [[nodiscard]] const Nest& nest() const { return *nest_; }
  [[nodiscard]] const Statement& statement(int s) const { return region().statements[s]; }

  /// The rows of the order that the loops around, and the rows before them, do not determine.
  [[nodiscard]] std::vector<Values> rows() const;
  /// The first of `rows`, if there is one.
  [[nodiscard]] std::optional<Values> nextRow() const;
  /// The leading rows that are loops and may be permuted.
  [[nodiscard]] std::vector<Values> band() const;
  /// The variables of a statement's counters that the loops around do not fix.
  [[nodiscard]] std::vector<int> freeCounters(int s) const;
  /// The innermost free counter that `row` uses, or -1.
  [[nodiscard]] int counterOf(int s, const Values& row) const;
  /// The statements that have the most free counters.
  [[nodiscard]] std::vector<int> deepest() const;
  /// Whether each piece of a statement's domain has just one value of some free counter.
  [[nodiscard]] bool isBorder(int s) const;
  /// The number of values of a counter in the whole region, if that has a constant bound.
  [[nodiscard]] std::optional<std::int64_t> constantLength(int s, int counter) const;
  /// Whether a counter has a constant length below `length`.
  [[nodiscard]] bool isShorterThan(int s, int counter, std::int64_t length) const {
    return constantLength(s, counter).value_or(length) < length;
  }
  /// How many free counters of a statement are not shorter than `length`.
  [[nodiscard]] int longLoops(int s, std::int64_t length) const;
  /// The number of free counters of the deepest statements.
  [[nodiscard]] int loopsLeft() const { return count(freeCounters(deepest()[0])); }
  /// Whether `value` is a multiple of `counter` plus something that the loops around fix.
  [[nodiscard]] bool variesOnlyWith(int s, const Affine& value, int counter) const {
    return nest_->isFixed(s, value - Affine::variable(counter, value[counter]));
  }
  /// Whether the loops that remain are so short that they unroll completely.
  [[nodiscard]] bool unrollsWhole() const;

  /// Adds a loop and moves inside it.
  Node& loop(const Values& row, Node::Mode mode = Node::Mode::Serial, int jam = 1);
  void namedLoop(const std::string& name, const Values& row, Node::Mode mode);
  /// Adds a loop over tiles of `row`. It runs on threads if `threads`, and if it can.
  Node& tiles(const Values& row, std::int64_t size, bool threads);
  /// Adds a parallel loop over tiles of `row`. Their size is chosen at run time to suit the
  /// threads: a multiple of `unit` from `least` to `most`.
  void sharedTiles(const Values& row, std::int64_t unit, std::int64_t least, std::int64_t most);
  /// Adds a loop over tiles of the size that the options give for a dimension. It has `mode` if
  /// there are threads for it.
  Tiled givenTiles(const Values& row, int dimension, Node::Mode mode);
  /// Adds a Save of an element of statement `s`, if that is legal.
  bool save(int s, const Expr& read, const Pivot& pivot, const std::string& suffix);
  /// Adds loops over the tiles of two or more rows, in wavefronts whose tiles run on threads.
  /// False if that takes too long to prove; the site is then of no use.
  [[nodiscard]] bool wavefront(const std::vector<Values>& tileRows,
                               const std::vector<std::string>& names);
  /// Adds a node that is not a loop.
  void add(Node node) { chain_.push_back(std::move(node)); }
  /// Names the next loop over `row`, so that a node before it can refer to it.
  std::string reserve(const Values& row, const std::string& suffix = "");
  /// Puts a comment on the next node.
  void explain(std::string note) { note_ = std::move(note); }

  /// A new site, with an empty chain, for some of the instances here.
  [[nodiscard]] Site at(Nest nest) const;
  /// Likewise for all of them, for those of some statements, and for one iteration of a loop.
  [[nodiscard]] Site below() const { return at(*nest_); }
  [[nodiscard]] Site only(const std::vector<int>& statements) const {
    return at(nest_->only(statements));
  }
  [[nodiscard]] Site inside(const Values& row) const { return at(nest_->inside(row)); }
  /// The chain, with `below` under it.
  [[nodiscard]] Nodes above(Nodes below) const;

  /// Whether a loop may still go on threads.
  [[nodiscard]] bool hasThreads() const { return hasThreads_; }
  /// Whether a serial loop around runs this place many times.
  [[nodiscard]] bool isRepeated() const { return isRepeated_; }
  /// Whether the instances here are those of one cache tile.
  [[nodiscard]] bool isInTile() const { return isInTile_; }
  /// Whether a loop around has cut `row` into shared tiles.
  [[nodiscard]] bool hasSharedTiles(int s, const Values& row) const;
  [[nodiscard]] bool isJammed() const { return isJammed_; }
  [[nodiscard]] bool isUnrolled() const { return isUnrolled_; }
  void enterTile() {
    isInTile_ = true;
    hasThreads_ = false;
  }

private:
  [[nodiscard]] std::optional<Values> reducedRow(const Values& row) const;
  Node& named(std::string name, const Values& row, Node::Mode mode, int jam,
              const TileSize& size = {});
  [[nodiscard]] bool mayUseThreads() const;
  std::string newTileName(const Values& row);

  const Job* job_;
  /// Sites are copied often, and a nest may be large.
  std::shared_ptr<const Nest> nest_;
  /// The nest around the last loop.
  std::shared_ptr<const Nest> aroundLast_;
  Nodes chain_;
  std::vector<std::string> names_;
  std::vector<std::pair<Values, std::string>> reserved_;
  std::string note_;
  /// The rows of the loops around.
  std::vector<Values> loops_;
  /// The row that `sharedTiles` has cut, if any.
  Values shared_;
  /// How many loops around have tiles whose size is a multiple of b.
  int origins_ = 0;
  bool hasThreads_ = true;
  bool isRepeated_ = false;
  bool isInTile_ = false;
  bool isJammed_ = false;
  bool isUnrolled_ = false;
};

bool isConstant(const Values& row);
Values tilesOf(Values row, std::int64_t size);
Values operator+(Values a, const Values& b);
/// A name for a loop over tiles of `row`.
std::string tileName(const Site& site, const Values& row);
/// A Part that holds all of `statements`.
Node partOf(const std::vector<int>& statements, Nodes children);
Node partWith(Members members, Nodes children);

} // namespace polyloom
