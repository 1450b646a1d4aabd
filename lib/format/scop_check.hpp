#pragma once

#include "model/program.hpp"

/// What the library assumes of a model, beyond what the syntax of `scop` ensures. Each function
/// throws an Error at `where` if it does not hold.
namespace polyloom {

void checkArray(const Array& array, const Location& where);
/// That the last of the region's statements has a place of its own in the original order.
void checkPosition(const Region& region, const Location& where);
/// That the body does only what the accesses declare.
void checkAccesses(const Region& region, const Statement& statement, const Location& where);
/// `domain` in disjoint pieces. It must be bounded.
Set checkedDomain(const Region& region, Set domain, const Location& where);

} // namespace polyloom
