#pragma once

#include "link.hpp"

#include <map>

namespace polyloom::driver {

struct Remade {
  /// For some inputs of the link, the files that take their places.
  std::map<std::string, std::string> inputs;
  /// Whether an object that was compiled under --strict could not be made again.
  bool isRefused = false;
};

/// Makes those objects of a link again whose loops call into other objects, now with the sources of
/// these. The new objects lie in `scratch` and replace none on disk, so none can go stale. A
/// source counts only while the compiler would read the same text as when it made the object.
///
/// `arguments` are those of a link without sources, and without -o.
Remade remakeAcrossFiles(const CompilerCommand& command, const Jobs& jobs, const Words& arguments,
                         const LinkInputs& inputs, const fs::path& scratch);

} // namespace polyloom::driver
