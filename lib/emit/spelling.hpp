#pragma once

#include "emit/variables.hpp"
#include "ir/notation.hpp"

#include <string_view>

/// What the printers of both languages spell alike.
namespace polyloom {

/// The characters between which a subscript stands alone.
struct Delimiters {
  std::string_view before = "[";
  std::string_view after = "]";

  [[nodiscard]] bool enclose(const std::string& pattern, std::size_t begin, std::size_t end) const;
};

/// `pattern` with `$0`, `$1`, ... replaced. `subscript(k, isAlone)` gives each; one that does not
/// stand alone must have 64 bits.
std::string filledIn(const std::string& pattern, int subscripts,
                     const std::function<Phrase(int, bool)>& subscript,
                     const Delimiters& delimiters = {});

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

/// A variable that gets its value before the new loops run.
struct ChosenSize {
  std::string name;
  /// Empty for b, which comes from the environment.
  std::string value;
};

inline constexpr const char* sharedSizeComment = "Tiles shrink until each thread has two.";
inline constexpr const char* roomComment = "Scratch memory must not outgrow the arrays.";

/// Names the kernel's tile sizes, and gives the values to compute, in order. `threads` is an
/// expression for their number.
std::vector<ChosenSize> chosenSizes(const Kernel& kernel, Variables& variables,
                                    const std::string& threads);

} // namespace polyloom
