#pragma once

#include "extract/extraction.hpp"
#include "symbolic/symbols.hpp"

#include <functional>

/// The limits of a region, and the last steps from statements over symbols to the model. They throw
/// a Refusal at `offset`.
namespace polyloom {

/// These two are for a nest that has so many already.
void checkRoomForLoop(int loops, int offset);
void checkRoomForStatement(int statements, int offset);
/// For all the loops of a region. Each adds a variable to every expression.
void checkLoopCount(int loops, int offset);

/// `cases` over the symbols `dimensions`, in disjoint pieces.
Set disjointDomain(const Symbols& symbols, const Cases& cases, const std::vector<int>& dimensions,
                   int offset);
/// `relation` without what the statement's domain says anyway.
Set simplifiedRelation(const Set& relation, const Statement& statement);
void checkParameterCount(int parameters, int offset);

/// The first of `wanted`, `wanted_2`, `wanted_3`, ... that `fits`.
std::string numbered(const std::string& wanted,
                     const std::function<bool(const std::string&)>& fits);

/// The work of all later stages grows with the pairs of accesses that may depend on each other.
class SizeCheck {
public:
  explicit SizeCheck(bool hasSeveralNests) : hasSeveralNests_(hasSeveralNests) {}

  void add(const Expr& body, const std::vector<Access>& accesses, int offset);

private:
  bool hasSeveralNests_;
  /// By array.
  std::map<int, int> accesses_;
  std::map<int, int> writes_;
  int pairs_ = 0;
};

} // namespace polyloom
