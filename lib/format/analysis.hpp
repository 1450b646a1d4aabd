#pragma once

#include "deps/dependences.hpp"
#include "format/stream.hpp"

namespace polyloom {

/// The sections `source`, `scop` and `dep`.
Stream writeAnalysis(const Analysis& analysis);

/// If `dep` is missing, or it or `scop` was edited, computes it anew and puts it in the stream.
Analysis readAnalysis(Stream& stream);

} // namespace polyloom
