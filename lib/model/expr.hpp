#pragma once

#include "arith/affine.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace polyloom {

struct Type {
  enum class Kind : std::uint8_t { Void, Bool, Signed, Unsigned, Real, Complex };

  Kind kind = Kind::Void;
  int bytes = 0;
  /// How the source language declares it, without qualifiers or aliases: `unsigned char`.
  std::string spelling;

  [[nodiscard]] bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  friend bool operator==(const Type&, const Type&) = default;
};

/// A statement's body, or a part of it. Operators are named as in C, whatever the language.
struct Expr {
  enum class Kind : std::uint8_t {
    /// `text` is a literal or a named constant, as the user spelt it. It reads no memory.
    Constant,
    /// `index`, over the region's parameters and then the statement's counters, as a `type`.
    Index,
    /// An element of the array of the statement's access number `access`; a scalar has no operands.
    /// The operands are the subscripts.
    Element,
    /// `text` is `-`, `+`, `!` or `~`, or `()` for parentheses that fix the order of evaluation.
    Unary,
    /// `text` is an arithmetic, bitwise, comparing or logical operator, the comma, or `**`.
    /// In the opaque condition of a mapping it may also be `[]`.
    Binary,
    /// `operands[0] ? operands[1] : operands[2]`.
    Select,
    /// To `type`. `text` is `cast` if the user wrote it, and empty if the language implies it.
    Convert,
    /// `text` names the function. Its effects, if it has any, are among the statement's accesses.
    Call,
    /// `text` is `=`, `+=`, ... with a target and a value, or `++x`, `--x`, `x++`, `x--` with a
    /// target alone. The target is an Element.
    Assign,
    /// The kinds from here on have no value. A Block runs its operands in order.
    Block,
    /// A condition, a body, and perhaps another body for when the condition is false.
    If,
    /// A loop that is not affine: start, condition, step, body. An empty Block is a missing part.
    For,
    /// A body, then the condition for running it again.
    DoWhile,
    /// Leaves or continues the nearest For or DoWhile of the same statement.
    Break,
    Continue,
  };

  Kind kind = Kind::Block;
  Type type;
  std::string text;
  Affine index;
  int access = -1;
  std::vector<Expr> operands;

  friend bool operator==(const Expr&, const Expr&) = default;
};

/// Calls `visit` on `expr` and all that is below it, parents first.
void forEachExpr(const Expr& expr, const std::function<void(const Expr&)>& visit);
bool anyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test);

} // namespace polyloom
