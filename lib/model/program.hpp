#pragma once

#include "ir/expr.hpp"
#include "model/target.hpp"
#include "sets/set.hpp"
#include "support/error.hpp"
#include "support/ranges.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polyloom {

/// An integer that keeps its value while the region runs.
struct Parameter {
  /// An identifier that is unique among the region's parameters, arrays and counters.
  std::string name;
  /// Source text for its value, safe to evaluate at the start of the region: `n`, `N`, `p->n`.
  /// Unless it equals `name`, `name` must be free for a new variable in the generated code.
  std::string text;
  Type type;
  /// Its value when the file was read, if it is a named constant. Only cost models look at it.
  std::optional<Int> hint;
};

/// Memory that the region touches: an array, a scalar (rank 0) or a member of either.
struct Array {
  /// What else can reach this memory.
  enum class Reach : std::uint8_t {
    /// Declared inside the region, within `scopeDepth` loops. Generated code gives it new storage.
    Local,
    /// Nothing: a variable of the function whose address is never taken.
    Hidden,
    /// Pointers, but no other Exclusive array: a named object, or a `restrict` argument.
    Exclusive,
    /// Anything: what a pointer points to.
    Shared,
    /// Stands for all memory that is not Local or Hidden, and for input and output. Rank 0.
    /// Unknown calls access it.
    Everything,
  };

  /// An identifier that is unique among the region's parameters, arrays and counters.
  std::string name;
  Type type;
  int rank = 0;
  Reach reach = Reach::Shared;
  int scopeDepth = 0;
  /// Whether its values may be read after the region.
  bool isLiveOut = true;
  /// Source text for an element, with `$0`, `$1`, ... for the subscripts, which are 64-bit signed:
  /// `A[$0][$1]`, `a[$0 * ld + $1]`, `pts[$0].x`, `p->n`. Empty for Local and Everything.
  std::string element;
  /// The leading dimensions that go through a table of pointers: 1 for `double **a`.
  int tableDims = 0;
  /// Whether data decide which of its rows are used, so that the others may not exist.
  bool hasConditionalRows = false;
  /// Source text for the address of the element whose subscripts are all zero, formed without
  /// reading it. It may use the subscripts of the table dimensions: `a[$0]`.
  /// Empty for Local, Hidden and Everything.
  std::string address;
  /// Source text for the bytes from one element to the next in each dimension, as a `double`:
  /// `sizeof A[0]`, `(double)ld * sizeof *a`. Empty for table dimensions. The model takes different
  /// subscripts for different elements, and the guard tests that against these.
  std::vector<std::string> strides;
  /// Source text for the size in bytes of the whole object, from `address` on, if that is known.
  std::string size;
  /// Each dimension's extent when the file was read, or 0. Only cost models look at it.
  std::vector<std::int64_t> extentHints;
  /// Arrays with the same non-empty `object` are different members of it, and never overlap.
  std::string object;
};

/// All the references of one statement to one array with the same subscripts.
/// An instance is taken to make all its reads before its writes.
struct Access {
  enum class Write : std::uint8_t { None, May, Must };

  int array = 0;
  /// Whether it may read a value from before the instance.
  bool reads = false;
  /// Must: every instance writes exactly the one element that `relation` gives it.
  Write write = Write::None;
  /// Whether every instance touches all that `relation` gives it, so that it is safe to load early.
  bool isCertain = true;
  /// Over parameters, counters, subscripts. It need not repeat the domain. A subscript that is not
  /// known is left free, or bounded as far as is known.
  Set relation;
  /// Whether a function that the statement calls reads it. The function sees the variable itself,
  /// so no copy may stand in for it.
  bool isReadInCall = false;
  /// Whether a `reduction` clause lets the updates that it makes run in any order.
  bool isAnyOrder = false;

  [[nodiscard]] bool writes() const { return write != Write::None; }
};

/// One of the source loops around a statement.
struct Counter {
  /// How a directive of the user's shares out the iterations.
  enum class Sharing : std::uint8_t { None, Lanes, Threads };

  /// Unique among the statement's counters and the region's parameters and arrays.
  std::string name;
  /// 1 if it counts up, -1 if down.
  int direction = 1;
  /// The line of the loop.
  int line = 0;
  Sharing sharing = Sharing::None;
  /// Whether the compiler obeys that directive, which then promises that this sharing is right.
  bool isPromised = false;
  /// Whether the loop is a copy of one that has a region of its own, which runs if this one keeps
  /// its original code.
  bool isCopy = false;
};

/// A set of instances with a place in the original order, which is lexicographic in
/// `(position[0], ±counter 0, position[1], ±counter 1, ..., position[depth])`.
struct Placed {
  std::vector<Counter> counters;
  std::vector<int> position;
  /// Over parameters, then counters, in disjoint pieces. Counters have the user's values, so a
  /// step is a stride. It is bounded for any values of the parameters that the context allows.
  Set domain;

  [[nodiscard]] int depth() const { return count(counters); }
};

/// The opaque condition of a piece. Its accesses allow for either outcome, so none is certain.
struct OpaqueGuard {
  Expr condition;
  /// For each access, whether it is certain in the instances for which the condition holds.
  std::vector<bool> isCertain;
};

struct Statement : Placed {
  /// Statements are numbered from 1 in textual order through the file.
  int number = 0;
  int line = 0;
  int column = 0;
  Expr body;
  std::vector<Access> accesses;

  /// From 1 if a piecewise mapping has split the statement. Its pieces share its number.
  int piece = 0;
  /// If there is one, `body` is an If on its condition.
  std::optional<OpaqueGuard> guard;

  [[nodiscard]] std::string name() const {
    return "S" + std::to_string(number) + (piece > 0 ? "_" + std::to_string(piece) : "");
  }
};

/// The ends of a loop whose counter may be read after the region. Its last counter is the loop's
/// own: the domain has one point for each run of the loop, with the value that ended the run.
struct LoopExit : Placed {
  /// Source text for the variable.
  std::string variable;
  Type type;
};

/// A test on how the output is compiled. The original code runs if it fails.
struct BuildCheck {
  enum class Kind : std::uint8_t {
    /// `text` is a condition in the source language.
    Condition,
    /// `text` and `expected` must be the same tokens once macros are expanded.
    Expansion,
    /// `text` is a preprocessor condition, as after `#if`.
    Preprocessor,
    /// `text` is a constant condition on the arguments of a C++ template. Where it fails, the new
    /// code is not even instantiated.
    Instance,
    /// `text` is a statement that gives the new code a variable of an inlined procedure. In Fortran
    /// it ends with the variable's name.
    Declaration,
  };
  Kind kind = Kind::Condition;
  std::string text;
  std::string expected;
};

/// A change to the user's text.
struct Edit {
  enum class Kind : std::uint8_t {
    /// `text` takes the place of as many bytes.
    Overwrite,
    /// `text` is a new statement, or in C any tokens.
    Insert,
    /// `text` is a new declaration, which stands before the statements inserted at that byte.
    Declare,
    /// `text` is put in as it is, with `$()` for the call that makes an error exit wait its
    /// turn.
    Splice,
  };
  Kind kind = Kind::Overwrite;
  std::int64_t offset = 0;
  std::string text;

  friend bool operator==(const Edit&, const Edit&) = default;
};

/// The body of a loop that is summarised and not modelled, so that the new code holds a copy of its
/// text. The region then has one loop, and in it a Call that makes all the accesses. A second Call
/// makes those of the body's tail, if the iterations run that one after the other.
struct AsWritten {
  /// Those of the first Call: the counter's value, the operations of one iteration, and the bytes
  /// that a thread needs on its stack and that it copies. If there are Targets, the counter's last
  /// value follows, and for each its first subscript and its length.
  enum Operand : std::uint8_t { Counter, Work, Stack, Copied, Last, Ranges };

  /// A variable of which each thread has its own. It is among the region's arrays only to keep
  /// pointers away from it.
  struct Copy {
    enum class Role : std::uint8_t {
      Scratch,
      /// It starts with the variable's value, and that of the last iteration is copied back.
      KeepsLast,
      /// Of a pointer: all iterations but the last follow it to memory of their threads.
      Target,
      /// The results of the iterations are combined in order.
      Sum,
      Least,
      Greatest,
    };

    std::string name;
    Role role = Role::Scratch;
    /// From Target on, that of the values.
    Type type;
    /// The intrinsic that finds the least or the greatest, if no comparison does.
    std::string function;

    [[nodiscard]] bool isFold() const { return role >= Role::Sum; }
  };

  /// Bytes `begin .. end - 1` of the source.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  /// The user's name for the counter, and whether the head of the loop declares it.
  std::string counter;
  bool declaresCounter = false;
  /// Whether the work differs between the iterations.
  bool isUneven = false;
  /// Whether an iteration may take an error exit.
  bool mayFail = false;
  std::vector<Copy> copies;
  /// They change the copy of the body.
  std::vector<Edit> edits;
};

/// A run of whole statements of one block, which generated code replaces by one block.
/// Nothing jumps into or out of it, and nothing after it uses a name that it declares.
/// A region without bytes stands at the end of a loop's body, and runs further steps of that loop.
struct Region {
  /// Bytes `begin .. end - 1` of the source, without the markers.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  Location location;
  /// Whether it lies between markers, and was not found by search.
  bool isMarked = false;
  /// Whether it must run on the calling thread alone, in one process.
  bool isSerial = false;
  /// Whether it stands in a pure procedure of Fortran. It is then serial too.
  bool isPure = false;
  /// Whether memory may be accessed through any type, as under `-fno-strict-aliasing`.
  bool aliasesAnyType = false;
  /// Whether a function of the user's that it calls uses the mathematical library.
  bool hasMathInCalls = false;
  /// Whether the compiler must be kept from the vector forms of `exp` and its kin.
  bool hasScalarMath = false;
  /// Source text for the number of threads that the user's directives ask for, if they do.
  std::string threads;
  /// They are made if this region gets new code.
  std::vector<Edit> edits;

  std::vector<Parameter> parameters;
  /// The values of the parameters for which the model is right, such as those that make no unsigned
  /// expression wrap around. The guard tests it.
  Set context;
  std::vector<BuildCheck> checks;
  std::vector<Array> arrays;
  std::vector<Statement> statements;
  std::vector<LoopExit> exits;
  std::optional<AsWritten> written;
  /// Names that a new variable must not take: those of functions and constants that the region
  /// uses, those in the source text of its parameters and arrays, and macros. Names without a
  /// lower-case letter, or that start with `_`, are never generated and need not be listed.
  std::vector<std::string> reserved;

  [[nodiscard]] int parameterCount() const { return count(parameters); }
  /// Whether `access` stands for what a call of an unknown function may do.
  [[nodiscard]] bool isOfUnknownCall(const Access& access) const {
    return arrays[access.array].reach == Array::Reach::Everything;
  }
};

/// How a Fortran file is laid out.
struct SourceForm {
  bool isFixed = false;
  /// The last column that the compiler reads.
  int lineLength = 0;
  /// Whether the compiler runs the C preprocessor on it.
  bool isPreprocessed = false;
};

struct Program {
  std::string path;
  Language language = Language::C;
  SourceForm form;
  /// The file, byte for byte.
  std::string source;
  /// In textual order.
  std::vector<Region> regions;
  /// The byte at which the declarations of a Fortran main program end, if the file has one.
  std::optional<std::int64_t> start;
  /// Of Fortran. They are made if any region gets new code.
  std::vector<Edit> edits;
  /// Nothing if no compiler was asked.
  std::optional<Target> target;
};

/// The number of source loops around both.
int commonDepth(const Placed& a, const Placed& b);
/// The names of the parameters and then of the counters.
std::vector<std::string> variableNames(const Region& region, const Placed& statement);
/// `i = 1, j = 2`, with the values of `point` from `first` on.
std::string valuesText(const std::vector<std::string>& names, const std::vector<Int>& point,
                       int first = 0);

/// The original order: the positions, and between them the counters in their directions.
std::vector<Affine> originalRows(const Region& region, const Placed& placed);

/// The relation of an access whose subscripts are affine in `dims` parameters and counters.
Set affineRelation(int dims, const std::vector<Affine>& subscripts);
/// The subscripts of an access, if each is one affine expression for all instances.
std::optional<std::vector<Affine>> affineSubscripts(const Region& region, const Access& access);
/// The Leave in the body of `statement`, or null. A region has at most one.
const Expr* leaveIn(const Statement& statement);
inline bool mayLeave(const Statement& statement) {
  return leaveIn(statement) != nullptr;
}
/// The statement that has it, or null.
const Statement* stopOf(const Region& region);
/// Whether `expr` calls a function that is not the language's own.
bool callsUsersFunction(const Expr& expr);
/// Whether a statement holds an Abandon.
bool mayAbandon(const Region& region);
/// Whether a function that `statement` calls has a name for the memory that `access` reads.
bool isWithinReachOfCall(const Region& region, const Statement& statement, const Access& access);
/// Whether a function that one of the statements calls reads `array`.
bool isReadInCall(const Region& region, int array);
/// `expr` on one line, in C's notation with the model's names: `alpha * A[i][k]`.
std::string describe(const Region& region, const Statement& statement, const Expr& expr);

} // namespace polyloom
