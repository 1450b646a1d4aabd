#pragma once

#include "deps/reduction.hpp"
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
  /// Whether it holds the copies of a temporary.
  bool holdsCopies = false;
  /// If it is not 0, the scalar is a vector of this many values.
  int lanes = 0;
  /// Which of the kernel's blocks of scratch memory holds it, and from which byte on. With -1 it
  /// lies on the stack.
  int scratch = -1;
  std::int64_t offset = 0;
};

/// An amount of memory: `bytes` times all the `extents`, which are upper limits.
struct Volume {
  Int bytes;
  std::vector<Limit> extents;
  /// Whether each thread has this much.
  bool isPerThread = false;
};

/// A block of memory that is allocated for each run of a region. With extents it is one buffer.
/// Without, it is an arena: buffers of constant size lie in it at fixed offsets.
struct Scratch : Volume {
  std::string name;
  Type type;
  /// Whether all its buffers are.
  bool isFilled = true;
};

/// A statement of generated code. The `access` of an Index is a place in `indices`. That of an
/// Element numbers the region's arrays and then the kernel's buffers.
struct Action {
  Expr body;
  std::vector<Quasi> indices;
  /// Of the user's statement that it stands for, or 0.
  int line = 0;
  /// The place of that statement in the region, if this runs an instance of it.
  int statement = -1;
  /// If it is not 0, the action is done at once for this many consecutive values of `laneVariable`.
  int lanes = 0;
  int laneVariable = -1;
  /// The memories whose updates wait for their turn, under an Ordered loop.
  std::vector<int> deferred;

  /// An Index with the given value.
  Expr index(Quasi value);
};

/// An estimate of operations: a sum of products.
using Work = std::vector<std::vector<Quasi>>;

/// A scalar buffer whose updates a loop runs in any order.
struct Combined {
  int memory = 0;
  Reduction::Operator op{};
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
  /// Whether it goes through arrays with the same work in each iteration.
  bool isEvenSweep = false;
  /// Whether the variable stands for the negatives of counters.
  bool isMirrored = false;
  /// Whether it carries a dependence.
  bool carries = false;
  /// Whether it does most of the work of a jammed loop or of a time tile, and is worth more code.
  bool isHot = false;
  int jam = 1;
  std::vector<Combined> reductions;
  /// Of a loop on threads: one thread runs it if this is too little. Empty if it never is.
  Work work;
  /// If it is not zero, an iteration is a tile of this many values, starting at the variable.
  Affine span;
  /// Whether it is the child of a Pipelined loop: an iteration waits for the same one of the stage
  /// before, and then reports to the next stage.
  bool isPaced = false;
  /// If there is one, those for values below it do not wait.
  std::optional<Int> firstWait;
  /// Whether it is Pipelined and stands for an Ordered loop, so that no loop within is paced.
  bool takesTurns = false;

  // What the last passes ask of the compiler.

  /// To unroll it. It runs from 0 to a constant.
  bool isUnrolled = false;
  /// To vectorise it, with this many lanes unless that is 0.
  bool isSimd = false;
  int lanes = 0;
  /// If it is not 0, the loop starts a team of threads, which share out the iterations of this many
  /// directly nested loops: in equal blocks, or else as threads become free, `chunk` at a time.
  int collapsed = 0;
  bool isDynamic = false;
  std::optional<Quasi> chunk;

  [[nodiscard]] bool isOnThreads() const {
    return mode == Node::Mode::Parallel || mode == Node::Mode::Pipelined;
  }
};

/// Generated code, in no particular language. Variables are the parameters and then the loops'.
struct Code {
  enum class Kind : std::uint8_t {
    /// Declares `buffers`, then runs the children.
    Block,
    /// Its first child is the body. A second one runs the single iterations that `step` leaves,
    /// or all of them if there is a `condition` and it fails.
    Loop,
    /// Runs its first child, whose actions have `loop.lanes` lanes, for values of `variable` such
    /// that the vectors cover a range: for `lower`, then wherever the element that is the body of
    /// `action` is aligned, and last for `upper`. So some iterations run twice.
    /// If there are three children, the third takes the place of the first for the aligned vectors
    /// that end before `upper`. The second then runs before the first of those.
    Cover,
    /// Gives `variable` the value of `lower`, or if that is empty of `upper`, in its child.
    Let,
    /// Runs the first child if one of `condition` holds, and otherwise the second, if any.
    If,
    /// Runs the first child if the body of `action` is true, and otherwise the second.
    Test,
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
  /// From the lower limit to the next subscript in use.
  std::vector<Int> steps;
  /// The arrays whose memory it must not share; itself, if that goes for its own rows.
  std::vector<int> apart;
  /// Those of them that may be this very array.
  std::vector<int> twins;
  bool isWritten = false;
  /// Has Statements for the rows in use. Their `indices` are the subscripts of a first row, and
  /// then the value up to which the last of those goes.
  Code rows;
  /// For each subscript, the buffers in which the kernel's `probes` leave further least values,
  /// each followed by the greatest. There are no limits if these cover all. Of a table, they have
  /// just the range of its rows, in place of `rows`.
  std::vector<std::vector<int>> probed;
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
  /// The number of the region's arrays, which is the `access` of the first buffer.
  int arrays = 0;
  std::vector<Buffer> buffers;
  std::vector<Scratch> scratch;
  /// Unless it is empty, the code runs only if its scratch is no more than these together.
  std::vector<Volume> room;
  Code code;
  /// Gives loop counters their last values. The `access` of its Elements numbers the exits.
  Code exits;
  /// The code is right if one of these holds and the footprints lie apart.
  std::vector<Conjunction> context;
  std::vector<Footprint> footprints;
  /// A Block of loops that the guard runs to find the ranges of subscripts.
  Code probes;
  /// Whether the code may be abandoned. The stores to some arrays are then undone from journals,
  /// and some scalars get back their first values.
  bool isTentative = false;
  /// Whether it is slower than the original on one thread.
  bool needsThreads = false;
  std::vector<int> journalled;
  std::vector<int> restored;
  /// The watched arrays for which the guard finds the first subscript that may reach a written one.
  std::vector<int> fenced;
  /// Each parameter's magnitude must also be below 2 to this power.
  int parameterBits = 0;
  Work work;
  /// If the body stays as it is written: its copy, and the bytes of stack that a thread needs.
  std::string written;
  Quasi stack;
  /// The variables that get their values before the code runs: b, or else -1, and the shared sizes.
  int tileSize = -1;
  std::vector<SharedSize> sharedSizes;

  /// Adds `buffer`, and lists it in `declared`. Returns its `access`.
  int declare(Buffer buffer, std::vector<int>& declared);
  /// Lets `code` declare and use `buffer` in place of its k-th. Other code keeps the old one.
  void redeclare(Code& code, int k, Buffer buffer);
  /// Whether `expr`, a part of `action`, has a value of its own in each lane.
  [[nodiscard]] bool isVector(const Expr& expr, const Action& action) const;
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
Type truthType();
/// A call of a routine of `lib/runtime`.
Expr supportCall(Intrinsic routine, Type type, std::vector<Expr> arguments);
/// Whether `body` is one assignment, with no other effects.
bool isSimpleStore(const Expr& body);
/// The subscripts of an Element of `action`, if all are quasi-affine.
std::optional<std::vector<Quasi>> subscriptsOf(const Expr& element, const Action& action);

Code statementOf(Action action);
/// `body`, after a Let of `variable` to a lower (`side` 1) or an upper (-1) limit.
Code withValue(int variable, std::string name, Limit limit, int side, Code body);
/// One more than the last variable that `code` gives values.
int firstFreeVariable(const Code& code);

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
