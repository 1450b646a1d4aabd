#pragma once

#include "model/program.hpp"

/// Recognises the steps of an elimination in a model. In the comments `j` counts the steps, `i` the
/// rows and `k` the columns, whichever of the matrix's two subscripts those are.
namespace polyloom::extract {

/// `t = a[j][k]; a[j][k] = a[p][k]; a[p][k] = t;` for all `k` in some range.
struct RowExchange {
  /// The one or three statements, or nests, that do it.
  std::vector<int> statements;
  /// The two elements, and the condition for exchanging them if there is one, over the accesses of
  /// `statements[1]` or of the only statement.
  int source = 0;
  Expr first;
  Expr second;
  std::optional<Expr> condition;
  /// Whether it stands for the exchange of two pointers in a table of rows.
  bool isOfPointers = false;
  /// Over the parameters, `j`, and the rows that step `j` may exchange.
  Set rows = Set();
};

/// An assignment to `a[i][k]` or `a[j][k]`, in which only those two elements depend on `k`.
struct RowOperation {
  int statement = 0;
  /// The variables that are `i`, or `j` if it has no `i`; and `k`.
  int row = 0;
  int column = 0;
  /// Its other operands, as far as the loop changes them.
  std::vector<Expr> factors;
  /// The statement, if there is one, that copies `a[j][k]` into a scalar for it; and that scalar.
  int copy = -1;
  Expr copied;
};

/// A loop that touches the columns after `j` only in an exchange of rows and, after that, in row
/// operations. So those columns can wait until their turn comes.
struct Elimination {
  /// The first number in the positions of its statements.
  int loop = 0;
  int matrix = 0;
  /// The subscript of the matrix that numbers the rows.
  int rowAxis = 0;
  std::optional<RowExchange> exchange;
  /// In their order.
  std::vector<RowOperation> operations;
  /// The statement that may leave the loop, or -1.
  int stop = -1;
};

/// Nothing unless the `loop`th nest of `region` is one, and has an exchange or a stop. It first
/// bounds the subscripts of `region` that a search has chosen. `heldRow` is the array of
/// `Pivoting::heldRow`, or -1. Throws OutOfBudget.
std::optional<Elimination> findElimination(Region& region, int loop, int heldRow);

/// The subscripts that `access` touches: a set over the parameters, the first `loops` counters of
/// `statement`, and the subscripts `axes`.
Set touchedBy(const Region& region, const Statement& statement, const Access& access, int loops,
              const std::vector<int>& axes);

} // namespace polyloom::extract
