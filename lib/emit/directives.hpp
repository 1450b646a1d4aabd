#pragma once

#include "emit/variables.hpp"

namespace polyloom {

bool isParallel(const Code& code);
bool isWorthUnrolling(std::int64_t times);
/// How many iterations of a Vector loop fill a vector.
int lanesOf(const Code& loop, const Plan& plan);

/// Gives what stands between the parentheses of a `reduction` clause.
using ReductionSpeller = std::function<std::string(const Combined&)>;

/// The OpenMP clauses of a Vector loop, each after a blank.
std::string simdClauses(const Code& loop, const Plan& plan, const ReductionSpeller& reduction);
/// Likewise of a Parallel loop, with those that are directly nested in it.
std::string parallelClauses(const Code& loop, const Plan& plan, const Variables& variables,
                            const ReductionSpeller& reduction);

} // namespace polyloom
