// C = alpha A B + beta C, as a function template on an accessor class with private members.
#include "views.h"

template <class T>
void multiply(T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta, Matrix<T>& c) {
  for (std::size_t i = 0; i < c.rows(); ++i) {
    for (std::size_t j = 0; j < c.columns(); ++j)
      c(i, j) *= beta;
    for (std::size_t k = 0; k < a.columns(); ++k)
      for (std::size_t j = 0; j < c.columns(); ++j)
        c(i, j) += alpha * a(i, k) * b(k, j);
  }
}

extern "C" void kernel(int m, int n, int p, double alpha, double beta, double* a, double* b,
                       double* c) {
  Matrix<double> result(c, m, n);
  multiply<double>(alpha, {a, std::size_t(m), std::size_t(p)}, {b, std::size_t(p), std::size_t(n)},
                   beta, result);
}
