// C += A B', as dot products of rows.
#include "../harness.h"

KERNEL void kernel(int m, int n, int p, double a[m][p], double b[n][p], double c[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[j][k];
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 10, 101, 760, 2000), n = pick(bench, 12, 115, 800, 2100);
  const int p = pick(bench, 9, 263, 720, 1900);
  void *a = doubles(bench, m * p), *b = doubles(bench, n * p), *c = doubles(bench, m * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, p, 1, a, p, b, p, 1, c, n);
#else
    kernel(m, n, p, a, b, c);
#endif
}
