#pragma once

#include "tile/site.hpp"

namespace polyloom {

/// A statement that updates one element many times, with its loops in the order of the mapping.
struct Update {
  struct Loop {
    Values row;
    int counter = 0;
    /// Whether all the statements at the site share this loop: no constant row comes before it.
    bool isCommon = false;
  };

  int statement = 0;
  const Expr* element = nullptr;
  /// The loops that choose the element, and those that do not.
  std::vector<Loop> outputs;
  std::vector<Loop> sums;
};

/// Nothing unless `s` is such a statement with a convex domain, and each of `rows` that is a loop
/// for it follows one counter.
std::optional<Update> updateOf(const Site& site, const std::vector<Values>& rows, int s);

/// The largest parts of an update that lack one of two counters. In `c[i][j] += x * a[i][k] *
/// b[k][j]` with rows i and columns j, `x * a[i][k]` is without the column and `b[k][j]` without
/// the row.
struct Factors {
  std::vector<const Expr*> withoutColumn;
  std::vector<const Expr*> withoutRow;
};

/// Nothing unless all the rest is plain arithmetic on the element, and a register block over the
/// two counters would reuse an operand along each.
std::optional<Factors> operandsOf(const Site& site, const Update& update, int row, int column);

} // namespace polyloom
