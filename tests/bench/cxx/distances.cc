// The Euclidean distances between two sets of points, with a function for each pair.
#include "views.h"

#include <cmath>

using Points = Matrix<const double>;

constexpr double square(double x) {
  return x * x;
}

static double distance(const Points& x, std::size_t i, const Points& y, std::size_t j) {
  double sum = 0;
  for (std::size_t d = 0; d < x.columns(); ++d)
    sum += square(x(i, d) - y(j, d));
  return std::sqrt(sum);
}

extern "C" void kernel(int m, int n, int dim, const double* first, const double* second,
                       double* out) {
  const Points x(first, m, dim), y(second, n, dim);
  const Matrix<double> distances(out, m, n);
  for (std::size_t i = 0; i < x.rows(); ++i)
    for (std::size_t j = 0; j < y.rows(); ++j)
      distances(i, j) = distance(x, i, y, j);
}
