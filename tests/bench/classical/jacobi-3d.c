// Seven-point smoothing of a cube, two sweeps to a step.
#include "../harness.h"

KERNEL void kernel(int steps, int n, double u[n][n][n], double v[n][n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = 0.4 * u[i][j][k] + 0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                                 u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          u[i][j][k] = 0.4 * v[i][j][k] + 0.1 * (v[i - 1][j][k] + v[i + 1][j][k] + v[i][j - 1][k] +
                                                 v[i][j + 1][k] + v[i][j][k - 1] + v[i][j][k + 1]);
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 2, 11, 60, 40), n = pick(bench, 8, 43, 140, 300);
  void *u = doubles(bench, n * n * n), *v = doubles(bench, n * n * n);
  while (repeat(bench))
    kernel(steps, n, u, v);
}
