#pragma once

#include "deps/dependences.hpp"
#include "lower/code.hpp"

#include <string>
#include <vector>

namespace polyloom {

class Runtime;

struct Generated {
  std::string source;
  /// Whole diagnostics, one for each region that had to stay as it was.
  std::vector<std::string> warnings;
  /// The code that replaces each region, without line directives; empty if it stays.
  std::vector<std::string> blocks;
  /// What those blocks spell.
  std::vector<Kernel> kernels;
};

/// Whole lines for the top of the file, for `Program::start`, and for the end of the file.
struct Additions {
  std::string top;
  std::string start;
  std::string bottom;
};

/// Adds to what `generate` writes.
class Extension {
public:
  virtual ~Extension() = default;

  /// What takes the place of a region, given its `block`, which ends in a line feed.
  virtual std::string around(int region, const Kernel& kernel, const std::string& block,
                             const std::string& indent, Runtime& runtime) = 0;
  /// What the file needs besides, once `around` has seen all regions.
  [[nodiscard]] virtual Additions additions(Runtime& runtime) const = 0;
};

/// The program with each region replaced by the code of its plan. Proves each plan first, and
/// throws an Error if one is not legal. Both lists have one entry for each region.
Generated generate(const Program& program, const std::vector<Dependences>& dependences,
                   const std::vector<Plan>& plans, bool assumeLegal, bool hasLineDirectives,
                   Extension* extension = nullptr);

} // namespace polyloom
