#pragma once

#include "model/program.hpp"

namespace polyloom::fortran {

struct Options {
  /// These take the place of what the file's suffix implies.
  std::optional<bool> isFixed;
  std::optional<int> lineLength;
  bool preprocesses = false;
  /// The preprocessor's `-I`, `-D` and `-U`, each followed by its value.
  std::vector<std::string> flags;
  std::vector<std::string> includeFolders;
  /// The sources of the modules that the file uses.
  std::vector<std::string> moduleFiles;
};

bool hasFortranSuffix(const std::string& path);
/// What gfortran takes `path` for, given `options`.
SourceForm formOf(const std::string& path, const Options& options);

} // namespace polyloom::fortran
