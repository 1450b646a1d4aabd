#pragma once

#include "extract/rules.hpp"

namespace polyloom::extract {

Expr storeExpr(Expr target, Expr value);
/// Calls `change` on `expr` and all that is below it, children first.
void changeEachExpr(Expr& expr, const std::function<void(Expr&)>& change);

/// Adds arrays to an assembled region, and makes the elements and accesses of new statements.
class RegionEditor {
public:
  RegionEditor(Assembly& assembly, Region& edited)
      : names(assembly.names), wide(assembly.evaluator.symbols.wide),
        truth(assembly.evaluator.symbols.truth), region(edited) {}

  /// These return the array's number. A local one is declared within so many `loops`.
  int addArray(const std::string& name, Array array);
  int addLocal(const std::string& name, const Type& type, int rank, int loops);
  /// An element for the body of `statement`, which gets `access` unless it has the like.
  [[nodiscard]] Expr elementIn(Statement& statement, const Access& access,
                               std::vector<Expr> subscripts = {}) const;
  /// One with affine subscripts, which the statement surely reads or else writes.
  Expr affineElement(Statement& statement, int array, const std::vector<Affine>& subscripts,
                     bool isWritten = false) const;
  /// `expr` of the statement `from` for the body of `into`, where variable v is `where[v]`.
  /// `replaced` may give another expression for an element.
  Expr copied(const Expr& expr, const Statement& from, Statement& into,
              const std::vector<int>& where,
              const std::function<std::optional<Expr>(const Expr&)>& replaced = {}) const;

  Names& names;
  const Type wide;
  const Type truth;
  Region& region;
};

} // namespace polyloom::extract
