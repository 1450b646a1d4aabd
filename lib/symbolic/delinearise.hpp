#pragma once

#include "symbolic/symbols.hpp"

namespace polyloom {

struct FlatSubscript {
  Polynomial value;
  /// Where it is used.
  Cases domain;
};

struct Delinearised {
  /// Of each dimension, outermost first.
  std::vector<Polynomial> strides;
  /// For each flat subscript, those of the dimensions.
  std::vector<std::vector<Polynomial>> subscripts;
};

/// Finds the dimensions that all the flat subscripts of one array stand for.
///
///     a[(k * ny + j) * (nx + 2) + i - 1]   =>   a[k][j][i - 1], strides ny·(nx + 2), nx + 2, 1
///
/// The sum of the products is always the flat subscript. That different subscripts are different
/// elements is only likely: the guard tests it. If nothing is found, there is one stride of 1.
Delinearised delinearise(Symbols& symbols, const std::vector<FlatSubscript>& flat);

} // namespace polyloom
