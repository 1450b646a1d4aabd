#pragma once

#include "arith/int.hpp"

#include <optional>
#include <vector>

namespace polyloom {

using Vector = std::vector<Int>;
/// Rows of equal length.
using Matrix = std::vector<Vector>;

/// `numerators / denominator` in lowest terms, with a positive denominator.
struct RationalMatrix {
  Matrix numerators;
  Int denominator = 1;
  friend bool operator==(const RationalMatrix&, const RationalMatrix&) = default;
};

/// `transform · m = form`: `transform` is unimodular, and `form` is in row Hermite normal form.
struct Hermite {
  Matrix form;
  Matrix transform;
  int rank = 0;
};

Matrix identityMatrix(int size);
Matrix product(const Matrix& a, const Matrix& b);
Hermite hermite(Matrix m);
int rank(const Matrix& m);
/// A basis, in Hermite form, of the integer vectors x of length `columns` with `m · x = 0`.
Matrix kernel(const Matrix& m, int columns);
RationalMatrix inLowestTerms(RationalMatrix m);
/// Nothing if the square matrix is singular.
std::optional<RationalMatrix> inverse(const RationalMatrix& m);

} // namespace polyloom
