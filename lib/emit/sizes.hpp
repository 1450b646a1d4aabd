#pragma once

#include "emit/variables.hpp"

namespace polyloom {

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
