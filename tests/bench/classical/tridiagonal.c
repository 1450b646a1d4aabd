// Implicit diffusion along every row, by the Thomas algorithm.
#include "../harness.h"

KERNEL void kernel(int steps, int m, int n, double diagonal[m][n], double c[m][n], double u[m][n]) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < m; i++) {
      c[i][0] = 1 / diagonal[i][0];
      u[i][0] *= c[i][0];
      for (int j = 1; j < n; j++) {
        c[i][j] = 1 / (diagonal[i][j] - c[i][j - 1]);
        u[i][j] = (u[i][j] + u[i][j - 1]) * c[i][j];
      }
      for (int j = n - 2; j >= 0; j--)
        u[i][j] += c[i][j] * u[i][j + 1];
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 2, 3, 30, 10);
  const int m = pick(bench, 10, 141, 1000, 5000), n = pick(bench, 12, 157, 1100, 5200);
  double* diagonal = doubles(bench, m * n);
  void *c = doubles(bench, m * n), *u = doubles(bench, m * n);
  for (int k = 0; k < m * n; k++)
    diagonal[k] = 3 + 0.25 * diagonal[k];
  while (repeat(bench))
    kernel(steps, m, n, (void*)diagonal, c, u);
}
