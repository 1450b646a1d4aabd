#pragma once

#include "extract/objects.hpp"

namespace polyloom::extract {

/// A statement with its accesses, still over symbols.
struct BoundDraft {
  const Draft* draft = nullptr;
  Expr body;
  /// Their relations are not set.
  std::vector<Access> accesses;
  /// For each access, over the parameters, the counters and the symbols that stand for subscripts.
  std::vector<Cases> relations;
};

/// Turns the references of `draft` into accesses, and its subscripts into those of their arrays.
/// The symbol `coordinates[d]` stands for subscript d.
BoundDraft bindAccesses(Symbols& symbols, const Objects& objects, const Draft& draft,
                        const std::vector<int>& coordinates);

/// Finds the tables of which the original code may not read all the pointers that its subscripts
/// name.
void markConditionalRows(Symbols& symbols, Objects& objects, const std::vector<int>& coordinates);

} // namespace polyloom::extract
