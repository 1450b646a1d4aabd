#pragma once

#include "format/sections.hpp"
#include "openscop/document.hpp"

/// Between OpenScop documents and streams.
namespace polyloom::openscop {

/// The macro that stands for the body of an entry. Both numbers count from 0.
inline std::string macroOf(int scop, int entry) {
  return "SCOP" + std::to_string(scop + 1) + "_S" + std::to_string(entry + 1);
}

/// A C program with a function for each scop, whose region runs the instances in the order of
/// their scatterings. OpenScop has no types, so each body stays text, in a macro that the
/// statement calls with its iterators.
Analysis importDocument(const Document& document, const std::string& path);

/// Names for the dimensions of scatterings: `t1`, `t2`, ..., with a longer stem if the scop uses
/// one.
std::vector<std::string> dimensionNames(const Scop& scop, int levels);

/// A scop for each region, with the scatterings of the original order.
Document documentOf(const Program& program);

/// The OpenScop of a stream: the document that it was made from, or else that of its program, with
/// the order that the stream decides as the scatterings. Throws an Error unless that order is legal
/// with all data where the bodies have it.
Document decidedDocument(const Stream& stream, const Analysis& analysis, bool assumeLegal);

/// Puts the scatterings of `document` into `stream`, as the decision for the statements of
/// `analysis`: a `sched` if they are affine, and otherwise a `tile` with its `trc`. Later tools
/// prove it, so nothing else in the document has to be true.
void adoptScatterings(const Document& document, const Analysis& analysis, Stream& stream);

} // namespace polyloom::openscop
