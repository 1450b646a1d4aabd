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

/// Likewise of a Pipelined loop, whose stages go to at most `threads` threads, in order.
std::string pipelineClauses(const Code& loop, const Plan& plan, const Variables& variables,
                            const std::string& threads);
/// When an iteration of a paced loop has to wait; empty if always.
std::string waitCondition(const Code& loop, const Variables& variables);
/// The number of the current iteration of a loop that counts up, from 0.
std::string stageOf(const Code& loop, const Variables& variables);

} // namespace polyloom
