// Successive over-relaxation for Laplace's equation, in place.
#include "../harness.h"

KERNEL void kernel(int steps, int n, double omega, double u[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] +=
            omega * (0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) - u[i][j]);
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 3, 19, 40, 24), n = pick(bench, 12, 157, 1400, 5000);
  void* u = doubles(bench, n * n);
  while (repeat(bench))
    kernel(steps, n, 1.5, u);
}
