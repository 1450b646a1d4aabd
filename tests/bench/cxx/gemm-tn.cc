// C += A' B, on spans.
#include <span>

namespace algebra {

void addProduct(std::size_t m, std::size_t n, std::span<const double> a, std::span<const double> b,
                std::span<double> c) {
  const auto depth = a.size() / m;
  for (std::size_t k = 0; k < depth; ++k)
    for (std::size_t i = 0; i < m; ++i)
      for (std::size_t j = 0; j < n; ++j)
        c[i * n + j] += a[k * m + i] * b[k * n + j];
}

} // namespace algebra

extern "C" void kernel(int m, int n, int p, double* a, double* b, double* c) {
  algebra::addProduct(m, n, {a, a + p * m}, {b, b + p * n}, {c, c + m * n});
}
