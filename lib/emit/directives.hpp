#pragma once

#include "emit/variables.hpp"

namespace polyloom {

/// Gives what stands between the parentheses of a `reduction` clause.
using ReductionSpeller = std::function<std::string(const Combined&)>;

/// The OpenMP clauses of a loop that `isSimd`, or that a team shares out, each after a blank.
std::string clausesOf(const LoopTraits& loop, const Variables& variables,
                      const ReductionSpeller& reduction);

/// The number of threads for `loop`, if there are `threads` to be had.
std::string teamSize(const LoopTraits& loop, const std::string& threads,
                     const Variables& variables);

/// The words of OpenMP in `directive` that may be macros of the user's, which the preprocessor
/// would expand there.
std::vector<std::string> capturedWords(const std::string& directive, const Region& region);

} // namespace polyloom
