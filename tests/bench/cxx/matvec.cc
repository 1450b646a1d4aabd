// Gradient steps on |A x - b|, in a lambda.
#include "views.h"

#include <span>

extern "C" void kernel(int steps, int m, int n, double rate, double* matrix, double* right,
                       double* residual, double* solution) {
  const Matrix<double> a(matrix, m, n);
  const std::span b(right, m), r(residual, m), x(solution, n);
  const auto descend = [&](int count) {
    for (int t = 0; t < count; ++t) {
      for (std::size_t i = 0; i < r.size(); ++i) {
        r[i] = b[i];
        for (std::size_t j = 0; j < x.size(); ++j)
          r[i] -= a(i, j) * x[j];
      }
      for (std::size_t i = 0; i < r.size(); ++i)
        for (std::size_t j = 0; j < x.size(); ++j)
          x[j] += rate * r[i] * a(i, j);
    }
  };
  descend(steps);
}
