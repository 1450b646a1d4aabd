// Gaussian elimination without pivoting, in place.
#include "../harness.h"

KERNEL void kernel(int n, double a[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 12, 171, 1500, 3200);
  double(*a)[n] = doubles(bench, n * n);
  for (int i = 0; i < n; i++)
    a[i][i] += n;
  while (repeat(bench))
    kernel(n, a);
}
