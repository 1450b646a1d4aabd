#include "arith/matrix.hpp"

#include "support/ranges.hpp"

namespace polyloom {
namespace {

void addMultiple(Vector& row, const Int& factor, const Vector& other) {
  for (int c = 0; c < count(row); ++c) row[c] += factor * other[c];
}

void scale(Vector& row, const Int& factor) {
  for (Int& entry : row) entry *= factor;
}

} // namespace

Matrix identityMatrix(int size) {
  Matrix m(size, Vector(size));
  for (int r = 0; r < size; ++r) m[r][r] = 1;
  return m;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.size(), Vector(b.empty() ? 0 : b[0].size()));
  for (int r = 0; r < count(a); ++r)
    for (int k = 0; k < count(b); ++k) addMultiple(result[r], a[r][k], b[k]);
  return result;
}

Hermite hermite(Matrix m) {
  const int rows = count(m);
  Hermite h{std::move(m), identityMatrix(rows)};
  const auto reduce = [&h](int row, int by, int column) {
    const Int factor = -floorDiv(h.form[row][column], h.form[by][column]);
    addMultiple(h.form[row], factor, h.form[by]);
    addMultiple(h.transform[row], factor, h.transform[by]);
  };
  for (int c = 0; h.rank < rows && c < count(h.form[0]); ++c) {
    const int pivot = h.rank;
    for (int r = pivot + 1; r < rows; ++r) {
      while (!h.form[r][c].isZero()) { // Euclid's algorithm on two rows
        reduce(pivot, r, c);
        std::swap(h.form[pivot], h.form[r]);
        std::swap(h.transform[pivot], h.transform[r]);
      }
    }
    const int sign = h.form[pivot][c].sign();
    if (sign == 0) continue;
    scale(h.form[pivot], sign);
    scale(h.transform[pivot], sign);
    for (int r = 0; r < pivot; ++r) reduce(r, pivot, c);
    ++h.rank;
  }
  return h;
}

int rank(const Matrix& m) {
  return hermite(m).rank;
}

// If U·mᵀ = H, the rows of U beside the zero rows of H span the kernel.
Matrix kernel(const Matrix& m, int columns) {
  Matrix transposed(columns, Vector(m.size()));
  for (int r = 0; r < count(m); ++r)
    for (int c = 0; c < columns; ++c) transposed[c][r] = m[r][c];
  const Hermite h = hermite(std::move(transposed));
  return hermite(Matrix(h.transform.begin() + h.rank, h.transform.end())).form;
}

RationalMatrix inLowestTerms(RationalMatrix m) {
  Int divisor = abs(m.denominator);
  for (const Vector& row : m.numerators)
    for (const Int& entry : row) divisor = gcd(divisor, entry);
  divisor *= m.denominator.sign();
  for (Vector& row : m.numerators)
    for (Int& entry : row) entry = floorDiv(entry, divisor);
  m.denominator = floorDiv(m.denominator, divisor);
  return m;
}

// With U·N = H, triangular and of determinant d, solve H·X = d·U from the last row up.
// X = d·N⁻¹ is integral, so each division is exact.
std::optional<RationalMatrix> inverse(const RationalMatrix& m) {
  const int size = count(m.numerators);
  Hermite h = hermite(m.numerators);
  if (h.rank < size) return std::nullopt;
  Int determinant = 1;
  for (int r = 0; r < size; ++r) determinant *= h.form[r][r];
  Matrix& x = h.transform;
  for (int r = size - 1; r >= 0; --r) {
    scale(x[r], determinant);
    for (int k = r + 1; k < size; ++k) addMultiple(x[r], -h.form[r][k], x[k]);
    for (Int& entry : x[r]) entry = floorDiv(entry, h.form[r][r]);
  }
  for (Vector& row : x) scale(row, m.denominator);
  return inLowestTerms({std::move(x), determinant});
}

} // namespace polyloom
