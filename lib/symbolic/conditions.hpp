#pragma once

#include "symbolic/assumptions.hpp"

namespace polyloom {

struct Condition {
  /// Where it may hold, and where it may fail.
  Cases holds = always();
  Cases fails = always();
  /// Whether these two do not overlap. Only then is there an `expr`.
  bool isExact = false;
  Expr expr;
  std::vector<Need> needs;
  /// If it says just that some values are not negative, these.
  std::vector<Polynomial> slacks;
};

/// `a op b`, where `op` is a comparison.
Condition compared(Symbols& symbols, Op op, const Polynomial& a, const Polynomial& b);
Condition negation(const Symbols& symbols, Condition condition);
/// `op` is And or Or.
Condition combined(const Symbols& symbols, Op op, Condition left, Condition right);
/// Whether it leaves `domain` in few pieces. Otherwise it is better tested where it stands.
bool cutsCleanly(const Symbols& symbols, const Condition& condition, const Cases& domain);

} // namespace polyloom
