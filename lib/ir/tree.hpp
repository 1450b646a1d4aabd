#pragma once

#include "arith/int.hpp"
#include "ir/diagnostic.hpp"
#include "ir/directive.hpp"
#include "ir/intrinsics.hpp"
#include "ir/operators.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

/// Procedures as the front ends hand them over: typed, structured, and the same for all languages.
/// A Tree names variables. An `Expr` is what is left of it in the model, where it names accesses.
namespace polyloom::ir {

struct Shape;
struct Variable;
struct Procedure;

/// How deeply statements and expressions may nest.
inline constexpr int deepestSyntax = 800;

/// Bytes `begin .. end - 1` of the source.
struct Span {
  int begin = 0;
  int end = 0;

  [[nodiscard]] bool holds(int offset) const { return begin <= offset && offset < end; }
};

/// The type of a variable or an expression: a number, something with a shape, or void.
struct DataType {
  Type number;
  const Shape* shape = nullptr;
  bool isConst = false;
  bool isVolatile = false;

  /// Truth values count as numbers.
  [[nodiscard]] bool isNumber() const { return number.kind != Type::Kind::Void; }
  [[nodiscard]] bool isInteger() const { return number.isInteger(); }
  [[nodiscard]] bool isVoid() const { return !isNumber() && shape == nullptr; }
  [[nodiscard]] bool isPointer() const;
  [[nodiscard]] bool isArray() const;
  [[nodiscard]] bool isPointerOrArray() const { return isPointer() || isArray(); }
  [[nodiscard]] bool isRecord() const;
  /// What a pointer points to, or an array's element.
  [[nodiscard]] const DataType& target() const;
  /// The number of an array's dimensions, and the type of what they hold.
  [[nodiscard]] int rank() const;
  [[nodiscard]] const DataType& scalar() const;
  /// Apart from qualifiers.
  [[nodiscard]] bool isSameAs(const DataType& other) const;
};

/// What an ArrayCall does with its first operand, an array.
enum class ArrayFunction : std::uint8_t {
  None,
  /// These reduce it along the dimension `value`, or wholly. A second operand is a mask.
  Sum,
  Product,
  Count,
  Any,
  All,
  Greatest,
  Least,
  /// A place counts from 1. That in a whole array is an array with a number for each dimension.
  PlaceOfGreatest,
  PlaceOfLeast,
  Transpose,
  /// Along the dimension `value`, and as far as the second operand says, these repeat it, rotate
  /// it, or shift it and fill the gap with the third.
  Spread,
  Rotate,
  Shift,
  /// The operands are the elements of the result.
  Construct,
};

inline bool isReduction(ArrayFunction function) {
  return function >= ArrayFunction::Sum && function <= ArrayFunction::PlaceOfLeast;
}

/// What an Opaque statement does with the storage of its first two operands, if that is all it
/// does.
enum class Transfer : std::uint8_t {
  None,
  /// The first gets the target of the second: `p => q`.
  Point,
  /// The first takes the storage of the second, which is left with none: `move_alloc`.
  Move,
  /// Each gets the value of the other: `std::swap`.
  Swap,
};

/// An expression or a statement.
struct Tree {
  enum class Kind : std::uint8_t {
    /// `text` spells a number or a character. An integer has a `value`.
    Literal,
    /// A constant that `text` names or computes: a macro, an enumerator, a PARAMETER, a `sizeof`.
    /// Its operands are never evaluated.
    Named,
    String,
    /// `text` is how this mention spells the name of `variable`.
    Variable,
    /// The `member` of the operand.
    Member,
    /// A pointer or an array, and a subscript. `*p` is `p[0]`. An array of several dimensions is an
    /// array of arrays, so Fortran's `a(i, j)` is `a[j][i]`.
    Element,
    /// As a subscript: first, last and stride, each of which may be Empty. The Element is then a
    /// section, and operations on it apply to each of its elements.
    Range,
    /// Of the dimension `value` of the operand, an array. Dimension 0 has adjacent elements.
    Size,
    LowerBound,
    UpperBound,
    /// The operand, an integer that is computed once at the start of the region. The model has a
    /// parameter for it, and does not see its cases.
    Early,
    /// An argument that is passed by reference. Unless the type is const, the call may change it.
    /// A section in it is one argument, and does not make the call apply to each element.
    Reference,
    /// These four have the operators of an `Expr`. An address is the first operand of a sum.
    Unary,
    Binary,
    Assign,
    Convert,
    Select,
    /// Of an `intrinsic` or of a `callee`, which `text` names. If the callee returns an array,
    /// `value` is its rank.
    Call,
    /// Initialisers in braces.
    List,
    /// Of a `function` on sections that does not apply to each element, which `text` names.
    ArrayCall,

    /// No statement, or a missing part of one.
    Empty,
    Block,
    /// Like a Block of Declares, but their scope goes on after it.
    Declarations,
    /// Of `variable`: its initialiser or Empty, then the extents that it spells, outermost first.
    Declare,
    /// A condition, a statement, and perhaps another for when the condition fails.
    If,
    /// A mask, which is a section, and Blocks of Assigns and Wheres for the elements at which it
    /// holds and fails.
    Where,
    /// Its operand is a nest of Counts, perhaps with an If inside. Each Assign in it runs for all
    /// iterations before the next does, and computes all its values before it stores one.
    Forall,
    /// Start, condition, step, body.
    For,
    /// Counter, first value, last value, step, body. The three values are computed once, before the
    /// counter is set. The counter is a Variable, or a Declare if it belongs to the loop.
    Count,
    /// Body, condition. With an Empty condition the body runs once.
    DoWhile,
    /// The jumps and labels say in `text` what their language calls them: `an EXIT`.
    Break,
    Continue,
    /// Ends the region, after which the source `text` runs. Its operands are the variables whose
    /// values that needs. No front end makes it.
    Leave,
    Return,
    Goto,
    /// The last operand of these three is the statement. A Case has its values before that.
    Label,
    Case,
    Default,
    Switch,
    /// The code after it is right only if the operand is not negative. The guard must test that.
    Assume,
    /// These two are not modelled, for `reason`, and `text` says what they are. Their operands hold
    /// all the variables that they may use. The Blocks of a Construct may hold regions.
    Construct,
    Opaque,
  };

  Kind kind = Kind::Empty;
  Op op = Op::None;
  Intrinsic intrinsic = Intrinsic::None;
  ArrayFunction function = ArrayFunction::None;
  Transfer transfer = Transfer::None;
  Reason reason = Reason::Other;
  std::string text;
  DataType type;
  const Variable* variable = nullptr;
  const Variable* member = nullptr;
  const Procedure* callee = nullptr;
  std::optional<Int> value;

  /// Of a Named: whether every build gives it this value.
  bool isFixed = false;
  /// Of a Named: whether it is a radius or a length rather than a size, and best used as a number.
  bool isSmall = false;
  /// Of a Convert between integers: whether the value is known to fit.
  bool fits = false;
  /// Of an Element: whether a subscript may validly run on from one column into the next.
  bool mayOverrun = false;
  /// Of an Assign: whether it gives its target new storage if the shapes differ.
  bool mayAllocate = false;
  /// Of a Call or an Opaque: whether it is the library's `memcpy`, with its three arguments.
  bool copiesBytes = false;
  /// Of an If: whether it hardly ever holds, so that its loops are not worth modelling.
  bool isRare = false;
  /// Of a Call or an Opaque: whether it ends the program, as `abort` and STOP do.
  bool endsProgram = false;
  /// Of a statement: whether a Goto may lead to its start or its end.
  bool isJumpTarget = false;

  /// Where it starts in the file, or -1. What a macro yields starts at the macro's name.
  int begin = -1;
  /// Of a statement: where it ends.
  int end = -1;
  /// Of a Block: the directive that governs its statements. Its text is part of the Block's.
  std::shared_ptr<const Directive> directive;
  /// What the front end made it from. Nothing else looks at this.
  const void* origin = nullptr;
  /// `link` sets these. A copy keeps them, and so knows where it came from.
  const Tree* original = nullptr;
  const Tree* parent = nullptr;
  std::vector<Tree> operands;

  [[nodiscard]] const Tree& operator[](int k) const { return operands[k]; }
  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  /// Whether it applies the operator `other`. `x += 1` is no Add.
  [[nodiscard]] bool is(Op other) const {
    return op == other && (kind != Kind::Assign || other == Op::Assign);
  }
  [[nodiscard]] bool isExpression() const { return kind < Kind::Empty; }
  [[nodiscard]] bool isLoop() const { return kind >= Kind::For && kind <= Kind::DoWhile; }
  [[nodiscard]] bool isLabel() const { return kind >= Kind::Label && kind <= Kind::Default; }
  [[nodiscard]] bool isInquiry() const { return kind >= Kind::Size && kind <= Kind::UpperBound; }
  [[nodiscard]] bool returnsArray() const { return kind == Kind::Call && value; }
  /// Whether it names memory.
  [[nodiscard]] bool isPlace() const { return kind >= Kind::Variable && kind <= Kind::Element; }
  /// Whether it names an array, and not a pointer.
  [[nodiscard]] bool isArrayPlace() const;
  /// Whether only its first operand is sure to be evaluated.
  [[nodiscard]] bool isConditional() const { return kind == Kind::Select || isShortCircuit(op); }
  /// Whether operand `k` of a statement is a clause or a value, and not a statement.
  [[nodiscard]] bool isHead(int k) const;
  /// Of a loop.
  [[nodiscard]] const Tree& body() const {
    return is(Kind::DoWhile) ? operands[0] : operands.back();
  }
  /// Of an If: whether it does something when its condition fails.
  [[nodiscard]] bool hasElse() const;
};

/// A type that is not a number.
struct Shape {
  enum class Kind : std::uint8_t { Pointer, Array, Record, Other };

  Kind kind = Kind::Other;
  /// For messages.
  std::string spelling;
  /// What a Pointer points to, or the element of an Array.
  DataType target;
  /// Of an Array: its number of elements in this build, or 0 if that is not a constant.
  std::int64_t extent = 0;
  /// Of an Array: whether nothing tells its extent, as in `a[]` and `a(*)`.
  bool isOpen = false;
  /// Of an Array whose subscripts need not start at 0: its bounds, as far as they are declared.
  std::optional<Tree> lower;
  std::optional<Tree> upper;
  /// Whether another build may declare other bounds.
  bool boundsMayVary = false;
  /// Of a Record: whether a new one gets values that no initialiser shows.
  bool hasConstructor = false;
  /// Of a Record that is copied as a whole.
  std::vector<const Variable*> members;
};

/// A variable, or a member of a record.
struct Variable {
  std::string name;
  /// How C++ source gives its value, if its name does not: `::grid::nx`, or `(&x)` for a reference.
  /// In that of a member, `$` stands for the record: `$.size()`. Such a member has no address.
  /// Unless its type is const, any store to the record may change it.
  std::string spelling;
  /// Of a member that the region at hand may not name: text like a spelling that finds it anyway.
  std::string detour;
  DataType type;
  /// Its value when the file was read, if it is a constant integer.
  std::optional<Int> value;
  bool isParameter = false;
  /// Of a C parameter that points to rows of variable length: their extents, outermost first.
  std::vector<Tree> extents;
  /// Of a parameter: whether it stands for its argument, and is not a copy.
  bool isReference = false;
  /// Of a pointer: whether it is `this` or a C++ reference, and so always leads to the same object.
  bool isBound = false;
  /// Whether each call of its procedure has its own.
  bool isAutomatic = false;
  /// Whether a pointer or another name may reach it.
  bool isAliased = false;
  /// Whether another procedure may use it without getting it as an argument.
  bool isShared = false;
  /// Whether its value may be read after its procedure has returned.
  bool outlives = false;
  bool isThreadLocal = false;
  /// Whether the linker may give it the storage of another variable.
  bool mayBeAlias = false;
  /// Whether it keeps the value of a pointer that is the only way to its memory.
  bool isRestrict = false;
  /// Whether it may have no storage, or get other storage: an allocatable or a Fortran pointer.
  bool isMovable = false;
  /// Why a region may not declare this variable or use this member, if it may not.
  std::optional<Refusal> obstacle;
  /// Where a build with other options may use it, though this one does not.
  std::vector<int> unseenUses;
  /// What the front end made it from. Nothing else looks at this.
  const void* origin = nullptr;

  /// Source text for its value; of a member, given that for the record.
  [[nodiscard]] std::string text(const std::string& record = "") const;
  /// Whether the statements of its procedure show all uses of its value.
  [[nodiscard]] bool isPrivate() const { return !isAliased && !isShared && !outlives; }
};

/// A function or a subroutine. The `callee` of a Call need only have a name and the flags.
struct Procedure {
  std::string name;
  /// Whether its declaration promises that its result depends on its arguments alone.
  bool isConst = false;
  /// Whether a call with unknown effects must stay out of regions, since it may leave its caller or
  /// change how the code around it runs.
  bool disturbsCaller = false;
  /// Whether new code can call it as its Call does. If not, that must be inlined: it stands for an
  /// operator or a binding, or passes whole records.
  bool isNamed = true;
  /// Whether several threads may run it at once, as far as its own variables are concerned.
  bool isReentrant = true;
  /// The bytes of its automatic variables.
  std::int64_t frameBytes = 0;

  Span span;
  std::vector<const Variable*> parameters;
  /// Its parameters and all the variables that belong to it.
  std::vector<const Variable*> variables;
  Tree body;
  /// Why it could not be read, if it could not. Its body is then Empty.
  std::optional<Refusal> obstacle;
  /// What the front end made it from. Nothing else looks at this.
  const void* origin = nullptr;

  /// Whether each call has its own `variable`. An automatic variable of its host is not its own.
  [[nodiscard]] bool owns(const Variable* variable) const;
};

/// Statements that follow one another.
using Run = std::span<const Tree>;

/// Sets `original` and `parent` all through a tree that will not move.
void link(Tree& node, const Tree* parent = nullptr);

/// Calls `visit` on `node` and all that is below it, parents first.
void forEachTree(const Tree& node, const std::function<void(const Tree&)>& visit);
/// Calls `change` on them, children first.
void changeEachTree(Tree& node, const std::function<void(Tree&)>& change);
/// The first at or below `node` that passes `test`, or null.
const Tree* findTree(const Tree& node, const std::function<bool(const Tree&)>& test);
bool holds(const Tree& node, Tree::Kind kind);
bool holdsDirective(const Tree& node);
bool mentions(const Tree& node, const Variable* variable);
/// Whether two expressions are written alike.
bool isSameTree(const Tree& a, const Tree& b);
int sizeOf(const Tree& node);

/// Whether it calls one of the user's procedures.
bool callsUsers(const Tree& node);
/// Whether it holds such a call, or an assignment.
bool mayHaveEffects(const Tree& node);
/// The place that `node` itself sets or lets a call set, or null.
const Tree* targetOf(const Tree& node);
/// The variables that `node` declares or may change, wholly or in part, in order.
std::vector<const Variable*> variablesWrittenIn(const Tree& node);
/// The pointer or array that the Element `node` starts from: `p` in `(p + 1)[i]`.
const Tree& baseOf(const Tree& node);
/// The variable that the place `node` is, or is a part of; null if it lies behind a pointer.
const Variable* ownerOf(const Tree& node);
/// Without the conversions that the language implies.
const Tree& unconverted(const Tree& node);
/// The operands of nested commas and Declarations, or `node` alone; none for Empty.
std::vector<const Tree*> commaParts(const Tree& node);

/// The number of dimensions of the expression `node`: above 0 if it works on sections.
int rankOf(const Tree& node);
/// For `a(i, j)`, `a` and the subscripts `i` and `j`. For what is no Element, itself and none.
const Tree& wholeArrayOf(const Tree& node);
std::vector<Tree> subscriptsOf(const Tree& node);
/// The Shape of one dimension of `array`.
const Shape& dimensionOf(const Tree& array, int dimension);

/// The depth of the deepest nest in `node`. Work on a section is a nest; a DoWhile is
/// none.
int loopDepth(const Tree& node);
/// A Break or Continue in `statement` that belongs to a loop or switch around it, or null.
const Tree* jumpOutOf(const Tree& statement, Tree::Kind kind);
bool jumpsOut(const Tree& statement);

} // namespace polyloom::ir
