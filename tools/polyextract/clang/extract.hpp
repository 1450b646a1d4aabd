#pragma once

#include "compiler/reading.hpp"
#include "extract/extraction.hpp"

namespace polyloom::c {

/// Models the marked regions of the main file or, if it has no markers, all the nests that it can.
/// If it `onlyLowers`, it dumps the functions instead.
Extraction extractFile(const Readings& readings, bool onlyLowers);

} // namespace polyloom::c
