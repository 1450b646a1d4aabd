// Gradient steps on |A x - b|: each is one product with A and one with A'.
#include "../harness.h"

KERNEL void kernel(int steps, int m, int n, double rate, double a[m][n], double b[m], double r[m],
                   double x[n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++) {
      r[i] = b[i];
      for (int j = 0; j < n; j++)
        r[i] -= a[i][j] * x[j];
    }
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        x[j] += rate * r[i] * a[i][j];
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int steps = pick(bench, 2, 3, 24, 8);
  const int m = pick(bench, 14, 211, 2200, 8000), n = pick(bench, 12, 187, 2000, 7000);
  void *a = doubles(bench, m * n), *b = doubles(bench, m), *r = doubles(bench, m);
  void* x = doubles(bench, n);
  while (repeat(bench))
    kernel(steps, m, n, 0.5 / m, a, b, r, x);
}
