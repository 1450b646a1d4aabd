#pragma once

#include "deps/dependences.hpp"
#include "format/stream.hpp"

#include <vector>

namespace polyloom {

/// What `polyextract` finds out, and every later tool starts from.
struct Analysis {
  Program program;
  /// One for each region.
  std::vector<Dependences> dependences;
};

/// `program` with the dependences of its regions.
Analysis analyse(Program program);

/// The sections `source`, `scop` and `dep`.
Stream writeAnalysis(const Analysis& analysis);

/// If `dep` is missing, or it or `scop` was edited, computes it anew and puts it in the stream.
Analysis readAnalysis(Stream& stream);

} // namespace polyloom
