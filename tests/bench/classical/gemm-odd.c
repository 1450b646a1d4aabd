// C = A B through a scalar sum, at sizes that no block divides.
#include "../harness.h"

KERNEL void kernel(int m, int n, int p, double a[m][p], double b[p][n], double c[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 7, 97, 701, 1511), n = pick(bench, 13, 131, 739, 1601);
  const int p = pick(bench, 11, 257, 673, 1409);
  void *a = doubles(bench, m * p), *b = doubles(bench, p * n), *c = doubles(bench, m * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n, 0, c, n);
#else
    kernel(m, n, p, a, b, c);
#endif
}
