#pragma once

#include "arith/affine.hpp"
#include "ir/intrinsics.hpp"
#include "ir/operators.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace polyloom {

/// A statement's body, or a part of it.
struct Expr {
  enum class Kind : std::uint8_t {
    /// `text` is a literal or a named constant, as the user spelt it. It reads no memory.
    Constant,
    /// `index`, over the region's parameters and then the statement's counters, as a `type`.
    Index,
    /// An element of the array of the statement's access number `access`; a scalar has no operands.
    /// The operands are the subscripts.
    Element,
    /// `op` is the operator.
    Unary,
    Binary,
    /// `operands[0] ? operands[1] : operands[2]`.
    Select,
    /// To `type`. `op` is Cast if the user wrote it, and None if the language implies it.
    Convert,
    /// `text` names the function, and `intrinsic` says what it is. Its effects, if it has any, are
    /// among the statement's accesses.
    Call,
    /// A target, which is an Element, and a value. `op` is Assign for `=` and Add for `+=`. An
    /// increment has no value.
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
    /// Ends the region's new code. Then each pair of operands is assigned, a value to what a
    /// Constant spells, and the source `text` runs.
    Leave,
    /// Gives up the new loops. Their stores are undone, and the original runs from the start.
    Abandon,
  };

  Kind kind = Kind::Block;
  Type type;
  Op op = Op::None;
  Intrinsic intrinsic = Intrinsic::None;
  std::string text;
  Affine index;
  int access = -1;
  std::vector<Expr> operands;

  friend bool operator==(const Expr&, const Expr&) = default;
};

Expr constantExpr(std::string text, Type type);
Expr unaryExpr(Op op, Type type, Expr operand);
Expr binaryExpr(Op op, Type type, Expr left, Expr right);
/// A conversion that is written out.
Expr castExpr(Type type, Expr value);

/// Whether a machine does the Call `call` in one instruction, and on any values.
bool isOneInstruction(const Expr& call);

/// Calls `visit` on `expr` and all that is below it, parents first.
void forEachExpr(const Expr& expr, const std::function<void(const Expr&)>& visit);
bool anyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test);
/// A DoWhile on a constant is none: it only lets a `continue` skip statements.
bool isLoop(const Expr& expr);
/// How deeply loops nest in `expr`.
int loopDepthOf(const Expr& expr);

} // namespace polyloom
