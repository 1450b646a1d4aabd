#pragma once

#include "format/analysis.hpp"
#include "openscop/document.hpp"

namespace polyloom::openscop {

/// The OpenScop of a stream: the document that it was made from, or else that of its program, with
/// the order that the stream decides as the scatterings. Throws an Error unless that order is legal
/// with all data where the bodies have it.
Document decidedDocument(const Stream& stream, const Analysis& analysis, bool assumeLegal);

} // namespace polyloom::openscop
