#pragma once

#include "fortran/lines.hpp"
#include "ir/tree.hpp"

#include <functional>
#include <span>

namespace polyloom::fortran {

struct Scope;

/// Thrown at code that is not Fortran. Between markers it is an error.
struct Fault : Refusal {
  Fault(int offset, std::string cause) : Refusal{offset, std::move(cause), Reason::Invalid} {}
};

/// An expression as it is parsed, before its names mean anything.
struct Term {
  enum class Kind : std::uint8_t {
    /// A subscript, bound or argument that is left out.
    Missing,
    /// A number or a truth value.
    Literal,
    /// Its operands are Parts.
    Designator,
    /// A name, with its subscripts or arguments if it `hasList`.
    Part,
    /// Lower bound, upper bound, stride.
    Range,
    /// `op` is the operator, or None for `//` and the user's own, and `spelt` spells it.
    Unary,
    Binary,
    /// Of an array. Its operands are the items.
    Constructor,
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
  Op op = Op::None;
  /// Whether the operator takes truth values, as `.eqv.` does and `==` does not.
  bool isLogical = false;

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
struct Construct {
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
    /// A mask, and two blocks.
    Where,
    /// Its block is one Do, with the other counters and the mask inside as for a DO CONCURRENT.
    Forall,
    /// A BLOCK or an ASSOCIATE. Its last block has its statements, which see the names of `inner`.
    Scoped,
    /// These two belong to the nearest loop.
    Exit,
    Cycle,
    /// Any other way to go on elsewhere in the procedure.
    Jump,
    Return,
    /// The term is the subroutine with its arguments. `text` is as for Other.
    Call,
    /// A `directive`, with one block of the statements that it governs.
    Directed,
    /// Is not modelled, and `text` says what it is, or why it is invalid. It may have blocks.
    Other,
  };

  Kind kind = Kind::Nothing;
  std::string text;
  Reason reason = Reason::Other;
  int offset = 0;
  std::vector<Term> terms;
  std::vector<std::vector<Construct>> blocks;
  /// Its first and last lines, which lie in one array.
  const Line* first = nullptr;
  const Line* last = nullptr;
  const Scope* scope = nullptr;
  const Scope* inner = nullptr;
  /// Of a Do: whether it is part of a DO CONCURRENT or a FORALL, whose counters are its own.
  bool isConcurrent = false;
  /// Whether a construct around it ends on the same statement.
  bool sharesEnd = false;
  /// Whether it is a STOP or an ERROR STOP.
  bool stops = false;
  std::shared_ptr<ir::Directive> directive;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
};

using Constructs = std::vector<Construct>;

/// These two throw a Refusal if it nests too deeply.
Term termOf(Term::Kind kind, std::string text, int offset, std::vector<Term> operands = {});
Term operationOf(Op op, std::string_view spelt, bool isLogical, int offset,
                 std::vector<Term> operands);

/// Calls `visit` on `term` and all that is below it, parents first.
void forEachTerm(const Term& term, const std::function<void(const Term&)>& visit);
bool anyTerm(const Term& term, const std::function<bool(const Term&)>& test);
bool mentions(const Term& term, const std::string& name);
/// Its Fortran text.
std::string textOf(const Term& term);

} // namespace polyloom::fortran
