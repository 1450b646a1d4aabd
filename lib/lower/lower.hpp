#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

namespace polyloom {

struct LowerOptions {
  Language language = Language::C;
  bool assumeLegal = false;
  /// If there is one, it gets the name of each pass and the kernel after it.
  std::function<void(std::string_view, const Kernel&)> observe;
  /// Whether the loops will stand behind a guard, which sets `errno` when they end.
  bool isGuarded = true;
};

/// Proves `plan` legal, or throws an Error, and then writes its loops and runs the passes on them.
/// Throws Unscannable or OutOfBudget if that takes more than it can do.
Kernel lowered(const Region& region, const Dependences& dependences, const Plan& plan,
               const LowerOptions& options);

/// The names of the passes, in their order.
std::vector<std::string_view> passNames();

/// The buffers that a legal plan needs, found without writing its loops. Throws as `lowered` does.
std::vector<Buffer> buffersOf(const Region& region, const Dependences& dependences,
                              const Plan& plan);

} // namespace polyloom
