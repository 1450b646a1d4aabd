// Jacobi's method for Poisson's equation, as a solver class whose stencil is a member.
#include "views.h"

class Poisson {
public:
  Poisson(int n, double* f, double* u, double* v) : n_(n), f_(f, n, n), u_(u, n, n), v_(v, n, n) {}

  void solve(int steps) {
    for (int t = 0; t < steps; ++t) {
      for (int i = 1; i < n_ - 1; ++i)
        for (int j = 1; j < n_ - 1; ++j)
          v_(i, j) = relaxed(u_, i, j);
      for (int i = 1; i < n_ - 1; ++i)
        for (int j = 1; j < n_ - 1; ++j)
          u_(i, j) = relaxed(v_, i, j);
    }
  }

private:
  double relaxed(const Matrix<double>& x, int i, int j) const {
    return 0.25 * (x(i - 1, j) + x(i + 1, j) + x(i, j - 1) + x(i, j + 1) - f_(i, j));
  }

  int n_;
  Matrix<double> f_, u_, v_;
};

extern "C" void kernel(int steps, int n, double* f, double* u, double* v) {
  Poisson(n, f, u, v).solve(steps);
}
