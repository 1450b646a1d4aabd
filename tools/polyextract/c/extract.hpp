#pragma once

#include "c/unit.hpp"
#include "format/stream.hpp"
#include "region/dialect.hpp"
#include "region/extraction.hpp"

namespace polyloom::c {

/// Models the marked regions of `file`, which `unit` has parsed, or, if it has no markers, all the
/// nests that it can.
Extraction extract(Unit unit, const InputFile& file, const Dialect& dialect);

} // namespace polyloom::c
