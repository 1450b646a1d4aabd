// Jacobi's method for Poisson's equation on a square, two sweeps to a step.
#include "../harness.h"

KERNEL void kernel(int steps, int n, double f[n][n], double u[n][n], double v[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - f[i][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1] - f[i][j]);
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 3, 21, 100, 60), n = pick(bench, 14, 157, 1300, 4500);
  void *f = doubles(bench, n * n), *u = doubles(bench, n * n), *v = doubles(bench, n * n);
  while (repeat(bench))
    kernel(steps, n, f, u, v);
}
