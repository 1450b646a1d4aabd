// All-pairs shortest paths, with std::min on an accessor class.
#include "views.h"

#include <algorithm>

template <class Length>
void shorten(const Matrix<Length> d) {
  const auto n = d.rows();
  for (std::size_t k = 0; k < n; ++k)
    for (std::size_t i = 0; i < n; ++i)
      for (std::size_t j = 0; j < n; ++j)
        d(i, j) = std::min(d(i, j), d(i, k) + d(k, j));
}

extern "C" void kernel(int n, int* d) {
  shorten(Matrix<int>(d, n, n));
}
