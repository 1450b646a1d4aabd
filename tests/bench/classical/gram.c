// The lower triangle of G += A A'.
#include "../harness.h"

KERNEL void kernel(int n, int p, double a[n][p], double g[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        g[i][j] += a[i][k] * a[j][k];
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 12, 133, 1000, 2600), p = pick(bench, 9, 263, 800, 2000);
  void *a = doubles(bench, n * p), *g = doubles(bench, n * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, p, 1, a, p, 1, g, n);
#else
    kernel(n, p, a, g);
#endif
}
