#pragma once

#include "extract/dialect.hpp"
#include "extract/extraction.hpp"
#include "format/stream.hpp"
#include "clang/unit.hpp"

namespace polyloom::c {

/// Models the marked regions of `file`, which `unit` has parsed, or, if it has no markers, all the
/// nests that it can. If it `onlyLowers`, it dumps the functions instead.
Extraction extractFile(Unit unit, const InputFile& file, const Dialect& dialect, bool onlyLowers);

} // namespace polyloom::c
