// A = L L' in place, as a member of a class template.
#include "views.h"

#include <cmath>

template <class T>
class Cholesky {
public:
  explicit Cholesky(const Matrix<T>& matrix) : a_(matrix) {}

  void factorise() {
    const auto n = a_.rows();
    for (std::size_t j = 0; j < n; ++j) {
      for (std::size_t k = 0; k < j; ++k)
        a_(j, j) -= a_(j, k) * a_(j, k);
      a_(j, j) = std::sqrt(a_(j, j));
      for (auto i = j + 1; i < n; ++i) {
        for (std::size_t k = 0; k < j; ++k)
          a_(i, j) -= a_(i, k) * a_(j, k);
        a_(i, j) /= a_(j, j);
      }
    }
  }

private:
  Matrix<T> a_;
};

extern "C" void kernel(int n, double* a) {
  Cholesky<double>(Matrix<double>(a, n, n)).factorise();
}
