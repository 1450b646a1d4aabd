// C = alpha A B + beta C, on variable-length arrays that are declared not to overlap.
#include "../harness.h"

KERNEL void kernel(int m, int n, int p, double alpha, double beta, double a[restrict m][p],
                   double b[restrict p][n], double c[restrict m][n]) {
#pragma scop
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i][j] *= beta;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += alpha * a[i][k] * b[k][j];
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 10, 101, 1100, 2400), n = pick(bench, 12, 115, 1200, 2600);
  const int p = pick(bench, 9, 263, 1000, 2200);
  void *a = doubles(bench, m * p), *b = doubles(bench, p * n), *c = doubles(bench, m * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1.25, a, p, b, n, 0.75, c, n);
#else
    kernel(m, n, p, 1.25, 0.75, a, b, c);
#endif
}
