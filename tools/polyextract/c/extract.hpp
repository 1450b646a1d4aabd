#pragma once

#include "region/extraction.hpp"

namespace polyloom::c {

/// Models the marked regions of a C file or, if it has no markers, all the nests that it can.
/// `flags` are the compiler's. Throws an Error unless the file is valid C.
Extraction extract(const std::string& path, const std::string& contents,
                   const std::vector<std::string>& flags);

} // namespace polyloom::c
