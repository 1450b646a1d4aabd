#pragma once

#include "fortran/lines.hpp"

#include <functional>
#include <span>

namespace polyloom::fortran {

struct Entity;
struct Scope;

/// Thrown at code that is not Fortran. Between markers it is an error.
struct Fault {
  int offset = 0;
  std::string cause;
};

/// An expression. The parser leaves it without types and entities, and `resolved` adds them.
struct Term {
  enum class Kind : std::uint8_t {
    /// A subscript, bound or argument that is left out.
    Missing,
    /// A number or a truth value. Once resolved, also anything else that only `text` computes.
    Literal,
    /// Its operands are Parts. Once resolved it is a variable, or a constant with a name.
    Designator,
    /// A name, with its subscripts or arguments if it `hasList`.
    Part,
    /// Lower bound, upper bound, stride.
    Range,
    /// `text` is the operator, as in `Expr`.
    Unary,
    Binary,
    /// Of the intrinsic function `text`, or of the subroutine of a CALL.
    Call,
    /// `text` is `size`, `lbound` or `ubound`. The operands are an array and a dimension.
    Inquiry,
    /// `text` says what it is, for messages.
    Other,
  };

  Kind kind = Kind::Missing;
  std::string text;
  int offset = 0;
  std::vector<Term> operands;
  /// Of a Part or a Literal: as the user wrote it.
  std::string spelt;
  bool hasList = false;
  /// Of an argument.
  std::string keyword;
  /// Of a Literal: whether `spelt` is a macro that stands for it.
  bool isMacro = false;
  int height = 1;

  Type type;
  int rank = 0;
  /// Of a Part, or of a Call of a function of the user's.
  const Entity* entity = nullptr;

  [[nodiscard]] const Term& operator[](int k) const { return operands[k]; }
  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is(Kind other, std::string_view word) const {
    return kind == other && text == word;
  }
  /// Whether it is a name alone.
  [[nodiscard]] bool isName() const {
    return is(Kind::Designator) && operands.size() == 1 && !operands[0].hasList;
  }
};

/// An executable statement or construct.
struct Node {
  enum class Kind : std::uint8_t {
    Nothing,
    /// The terms are the target and the value.
    Assign,
    /// A condition, and two blocks.
    If,
    /// The counter, its start, its end and its step, and the body.
    Do,
    /// A condition, and the body.
    While,
    /// These two belong to the nearest loop.
    Exit,
    Cycle,
    /// Any other way to go on elsewhere in the procedure.
    Jump,
    /// RETURN or STOP.
    Return,
    /// The term is the subroutine with its arguments. Once resolved, further terms are the
    /// variables that it may change. `text` is as for Other.
    Call,
    /// Is not modelled, and `text` says what it is. It may have blocks.
    Other,
    /// `text` says why.
    Invalid,
  };

  Kind kind = Kind::Nothing;
  std::string text;
  int offset = 0;
  std::vector<Term> terms;
  std::vector<std::vector<Node>> blocks;
  /// Its first and last lines, which lie in one array.
  const Line* first = nullptr;
  const Line* last = nullptr;
  const Scope* scope = nullptr;
  /// Of a Do: whether it is part of a DO CONCURRENT, whose counters are its own.
  bool isConcurrent = false;
  /// Whether a construct around it ends on the same statement.
  bool sharesEnd = false;
  /// Of an Assign: whether it stores nothing, and its value takes the place of later uses.
  bool isSubstituted = false;
  /// Of an Assign: the rank of its target, as far as the parser can tell.
  int rank = 0;
  /// Where the directive stands that makes it parallel.
  std::optional<int> directive;
  /// The block that holds it, and the construct that this belongs to.
  std::span<const Node> siblings;
  const Node* parent = nullptr;
  /// The node as it stands in its procedure, of which this one may be a changed copy.
  const Node* original = nullptr;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool isLoop() const { return kind == Kind::Do || kind == Kind::While; }
};

using Block = std::vector<Node>;

/// Throws a Refusal if it nests too deeply.
Term termOf(Term::Kind kind, std::string text, int offset, std::vector<Term> operands = {});

/// These call `visit` on all that is at or below the first argument, parents first.
void forEachTerm(const Term& term, const std::function<void(const Term&)>& visit);
void forEachNode(const Node& node, const std::function<void(const Node&)>& visit);
bool anyTerm(const Term& term, const std::function<bool(const Term&)>& test);
bool mentions(const Term& term, const std::string& name);
/// Its Fortran text.
std::string textOf(const Term& term);

/// The depth of the deepest nest of loops in `node`. An assignment to an array is a nest.
int loopDepth(const Node& node);
/// An Exit or a Cycle in `node` that belongs to a loop around it, or null.
const Node* jumpOutOf(const Node& node, Node::Kind kind);
/// Sets `siblings`, `parent` and `original` all through a block that will not move.
void linkBlock(Block& block, const Node* parent);

} // namespace polyloom::fortran
