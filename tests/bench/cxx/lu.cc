// Gaussian elimination without pivoting, with a lambda for the subscripts.
#include <span>

static void eliminate(int n, std::span<double> cells) {
  const auto a = [&](int i, int j) -> double& { return cells[i * n + j]; };
  for (int k = 0; k < n; ++k)
    for (int i = k + 1; i < n; ++i) {
      auto& factor = a(i, k);
      factor /= a(k, k);
      for (int j = k + 1; j < n; ++j)
        a(i, j) -= factor * a(k, j);
    }
}

extern "C" void kernel(int n, double* a) {
  eliminate(n, {a, a + n * n});
}
