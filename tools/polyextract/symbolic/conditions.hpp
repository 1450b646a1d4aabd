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

/// `a op b`, where `op` compares as in C.
Condition compared(Symbols& symbols, const std::string& op, const Polynomial& a,
                   const Polynomial& b);
Condition negation(Condition condition);
/// `op` is `&&` or `||`.
Condition combined(const Symbols& symbols, const std::string& op, Condition left, Condition right);
/// Whether it leaves `domain` in few pieces. Otherwise it is better tested where it stands.
bool cutsCleanly(const Symbols& symbols, const Condition& condition, const Cases& domain);

} // namespace polyloom
