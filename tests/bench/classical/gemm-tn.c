// C += A' B, as a sum of outer products.
#include "../harness.h"

KERNEL void kernel(int m, int n, int p, double a[p][m], double b[p][n], double c[m][n]) {
#pragma scop
  for (int k = 0; k < p; k++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[k][i] * b[k][j];
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 10, 101, 1100, 2400), n = pick(bench, 12, 115, 1200, 2600);
  const int p = pick(bench, 9, 263, 1000, 2200);
  void *a = doubles(bench, m * p), *b = doubles(bench, p * n), *c = doubles(bench, m * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, m, n, p, 1, a, m, b, n, 1, c, n);
#else
    kernel(m, n, p, a, b, c);
#endif
}
