#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace polyloom {

/// The operators of all source languages.
enum class Op : std::uint8_t {
  None,
  Negate,
  Plus,
  Not,
  Complement,
  /// Fortran's parentheses, which fix the order of evaluation.
  Parentheses,
  AddressOf,
  Add,
  Subtract,
  Multiply,
  /// Of integers, these two truncate.
  Divide,
  Remainder,
  Power,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  /// `a[i]`, in the opaque condition of a mapping.
  Subscript,
  Assign,
  PreIncrement,
  PreDecrement,
  PostIncrement,
  PostDecrement,
  /// A conversion that is written out, and not implied by the language.
  Cast,
};

/// How tightly the outermost operator of a piece of C binds.
enum class Precedence : std::uint8_t {
  Comma,
  Assignment,
  Conditional,
  LogicalOr,
  LogicalAnd,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Prefix,
  Primary,
};

/// As in C; also `**`, `()`, `[]`, `cast`, and `++x`, `--x`, `x++`, `x--`.
std::string spellingOf(Op op);
Precedence precedenceOf(Op op);
/// The operator with this spelling and number of operands, or None.
Op operatorSpelt(std::string_view spelling, int arity);

/// `=` for Assign, `+=` for Add, `x++` for PostIncrement.
std::string assignmentSpelling(Op op);
/// The inverse of `assignmentSpelling`; None if there is no such assignment.
Op assignmentSpelt(std::string_view spelling);

inline bool isOneOf(Op op, std::initializer_list<Op> others) {
  for (const Op other : others)
    if (op == other) return true;
  return false;
}

/// `<`, `<=`, `>` or `>=`.
inline bool isOrdering(Op op) {
  return op >= Op::Less && op <= Op::GreaterEqual;
}

inline bool isComparison(Op op) {
  return op >= Op::Less && op <= Op::NotEqual;
}

/// Whether the second operand is evaluated only if the first does not decide.
inline bool isShortCircuit(Op op) {
  return op == Op::And || op == Op::Or;
}

inline bool isDivision(Op op) {
  return op == Op::Divide || op == Op::Remainder;
}

/// `++` or `--`, before or after its operand.
inline bool isIncrement(Op op) {
  return op >= Op::PreIncrement && op <= Op::PostDecrement;
}

/// The arithmetic that an assignment does: Add for `+=` and `++`, and Assign for `=`.
inline Op arithmeticOf(Op assignment) {
  if (!isIncrement(assignment)) return assignment;
  return isOneOf(assignment, {Op::PreIncrement, Op::PostIncrement}) ? Op::Add : Op::Subtract;
}

} // namespace polyloom
