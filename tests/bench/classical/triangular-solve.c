// Solves L X = B in place, for a lower triangle L and many right-hand sides.
#include "../harness.h"

KERNEL void kernel(int n, int m, double l[n][n], double x[n][m]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < i; k++)
      for (int j = 0; j < m; j++)
        x[i][j] -= l[i][k] * x[k][j];
    for (int j = 0; j < m; j++)
      x[i][j] /= l[i][i];
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 12, 149, 1400, 3000), m = pick(bench, 10, 115, 1200, 2600);
  double(*l)[n] = doubles(bench, n * n), (*x)[m] = doubles(bench, n * m);
  for (int i = 0; i < n; i++)
    l[i][i] += n;
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, m, 1, *l, n,
                *x, m);
#else
    kernel(n, m, l, x);
#endif
}
