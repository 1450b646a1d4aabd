#pragma once

#include "model/program.hpp"

namespace polyloom::c {

/// Why some code was left as it is.
struct Omission {
  Location location;
  std::string cause;
  /// Whether the code lies between markers.
  bool isMarked = false;
};

struct Extraction {
  Program program;
  std::vector<Omission> omissions;
  /// The files that it includes.
  std::vector<std::string> headers;
};

/// Models the marked regions of a C file or, if it has no markers, all the nests that it can.
/// `flags` are the compiler's. Throws an Error unless the file is valid C.
Extraction extract(const std::string& path, const std::string& contents,
                   const std::vector<std::string>& flags);

} // namespace polyloom::c
