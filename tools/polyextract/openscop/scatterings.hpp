#pragma once

#include "format/analysis.hpp"
#include "openscop/document.hpp"

namespace polyloom::openscop {

/// Puts the scatterings of `document` into `stream`, as the decision for the statements of
/// `analysis`: a `sched` if they are affine, and otherwise a `tile` with its `trc`. Later tools
/// prove it, so nothing else in the document has to be true.
void adoptScatterings(const Document& document, const Analysis& analysis, Stream& stream);

} // namespace polyloom::openscop
