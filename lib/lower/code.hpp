#pragma once

#include "model/program.hpp"
#include "model/tree.hpp"

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace polyloom {

/// A legal plan for which no code can be written. The region then stays as it was.
class Unscannable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A lower limit is the least of the maxima of its lists; an upper one the greatest of the minima.
using Limit = std::vector<std::vector<Quasi>>;

/// Storage that generated code declares.
struct Buffer {
  std::string name;
  Type type;
  /// Upper limits in the parameters alone. A scalar has none.
  std::vector<Limit> extents;
  /// Whether the code certainly writes each element before it reads it.
  bool isFilled = false;
};

/// A statement of generated code. The `access` of an Index is a place in `indices`. That of an
/// Element numbers the region's arrays and then the kernel's buffers.
struct Action {
  Expr body;
  std::vector<Quasi> indices;
  /// Of the user's statement that it stands for, or 0.
  int line = 0;

  /// An Index with the given value.
  Expr index(Quasi value);
};

/// An estimate of operations: a sum of products.
using Work = std::vector<std::vector<Quasi>>;

/// A scalar buffer whose updates a loop runs in any order, and their operator as OpenMP names it.
struct Combined {
  int memory = 0;
  std::string op;
  friend bool operator==(const Combined&, const Combined&) = default;
};

/// What a loop is, apart from its range and its body.
struct LoopTraits {
  std::string name;
  Node::Mode mode = Node::Mode::Serial;
  /// Whether an iteration is a whole tile, and so takes long.
  bool isTile = false;
  /// Whether neighbouring tiles write the same cache lines, so that one thread should take both.
  bool sharesLines = false;
  /// Whether the variable stands for the negatives of counters.
  bool isMirrored = false;
  bool carries = false;
  /// Whether it does most of the work of a jammed loop or of a time tile, and is worth more code.
  bool isHot = false;
  int jam = 1;
  std::vector<Combined> reductions;
  /// Of a loop on threads.
  Work work;
  /// If it is not zero, an iteration is a tile of this many values, starting at the variable.
  Affine span;
  /// Whether it is the child of a Pipelined loop: an iteration waits for the same one of the stage
  /// before, and then reports to the next stage.
  bool isPaced = false;
  /// If there is one, those for values below it do not wait.
  std::optional<Int> firstWait;

  [[nodiscard]] bool isOnThreads() const {
    return mode == Node::Mode::Parallel || mode == Node::Mode::Pipelined;
  }
};

/// Generated code, in no particular language. Variables are the parameters and then the loops'.
struct Code {
  enum class Kind : std::uint8_t {
    /// Declares `buffers`, then runs the children.
    Block,
    /// Its first child is the body. A second one runs the single iterations that `step` leaves.
    Loop,
    /// Gives `variable` the value `lower[0][0]` in its child.
    Let,
    /// Runs the first child if one of `condition` holds, and otherwise the second, if any.
    If,
    Statement,
  };

  Kind kind = Kind::Block;
  std::string note;
  std::vector<int> buffers;
  int variable = -1;
  LoopTraits loop;
  Limit lower;
  Limit upper;
  /// If it is negative, the loop runs from `upper` down to `lower`. If it is 0, the loop's `span`
  /// is the step.
  Int step = 1;
  std::vector<Conjunction> condition;
  Action action;
  std::vector<Code> children;

  [[nodiscard]] bool isEmpty() const { return kind == Kind::Block && children.empty(); }
  /// The number of iterations of a loop from 0 to a constant in steps of 1, or else 0.
  [[nodiscard]] std::int64_t fixedLength() const;
  /// Of a loop that counts up: its step, and the last value that one iteration stands for.
  [[nodiscard]] Quasi increment() const { return loop.span + step; }
  [[nodiscard]] Quasi lastOfIteration() const {
    return loop.span + Affine::variable(variable) - (step.isZero() ? 1 : 0);
  }
};

/// The memory that one array's accesses can reach.
struct Footprint {
  int array = 0;
  /// Of each subscript after the table dimensions. An empty limit is unknown.
  std::vector<Limit> lower;
  std::vector<Limit> upper;
  /// The arrays whose memory it must not share; itself, if that goes for its own rows.
  std::vector<int> apart;
  bool isWritten = false;
  /// Has a Statement for each row in use, whose `indices` are the row's subscripts.
  Code rows;
  /// As from `probingLoops`. They reach further subscripts; there are no limits if they reach all.
  std::vector<Code> probes;
};

/// A tile size that gives each thread its share of a team of parallel loops.
struct SharedSize {
  int variable = 0;
  /// Of the loop.
  std::string name;
  int least = 0;
  int most = 0;
  /// Roughly, the number of values of the loop, and then of each other loop of its team.
  std::vector<Quasi> lengths;
};

/// All that replaces a region.
struct Kernel {
  std::vector<Buffer> buffers;
  Code code;
  /// Gives loop counters their last values. The `access` of its Elements numbers the exits.
  Code exits;
  /// The code is right if one of these holds and the footprints lie apart.
  std::vector<Conjunction> context;
  std::vector<Footprint> footprints;
  /// Each parameter's magnitude must also be below 2 to this power.
  int parameterBits = 0;
  Work work;
  /// The variables that get their values before the code runs: b, or else -1, and the shared sizes.
  int tileSize = -1;
  std::vector<SharedSize> sharedSizes;
};

inline Quasi constant(const Int& value) {
  return Affine(value);
}
/// The limit's value, if it is one constant.
std::optional<Int> constantOf(const Limit& limit);
/// Adds `value` to a list of which only the maximum (`side` 1) or the minimum (-1) counts.
void addExtreme(std::vector<Quasi>& list, const Quasi& value, int side);
Quasi substituted(const Quasi& value, int variable, const Quasi& replacement);

Type indexType();
Expr element(int memory, const Type& type, std::vector<Expr> subscripts);
Expr assignment(Expr target, Expr value);

/// Calls `visit` on `code` and all that is below it, parents first.
void forEachCode(Code& code, const std::function<void(Code&)>& visit);
bool anyCode(const Code& code, const std::function<bool(const Code&)>& test);
void substitute(Code& code, int variable, const Quasi& replacement);
bool uses(const Code& code, int variable);
bool uses(const std::vector<std::vector<Quasi>>& lists, int variable);
bool uses(const std::vector<Conjunction>& condition, int variable);

/// Whether `code` has an Element with this `access`.
bool mentions(const Code& code, int memory);

} // namespace polyloom
