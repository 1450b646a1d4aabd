#pragma once

#include "fortran/rows.hpp"

#include <map>

namespace polyloom::fortran {

struct Macro {
  bool takesArguments = false;
  std::string body;
  /// Whether a build with other options may define it in another way.
  bool mayVary = false;
};

using Macros = std::map<std::string, Macro>;

struct Preprocessed {
  std::vector<Row> rows;
  /// All that are defined at some point. Of several definitions, none has its body here.
  Macros macros;
  /// The names that only a line which was left out defines.
  std::vector<std::string> skippedMacros;
  std::vector<std::string> headers;
};

/// Runs the system's preprocessor on `rows`, the lines of `path`. Throws an Error if that fails.
Preprocessed preprocess(const std::string& path, const std::vector<Row>& rows,
                        const Options& options, bool isFixed);

/// The names in `text`, in order.
std::vector<std::string> namesIn(std::string_view text);

} // namespace polyloom::fortran
