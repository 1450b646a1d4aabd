// C += A B in single precision.
#include "../harness.h"

KERNEL void kernel(int m, int n, int p, float a[m][p], float b[p][n], float c[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 10, 101, 1400, 3000), n = pick(bench, 12, 147, 1500, 3200);
  const int p = pick(bench, 9, 263, 1300, 2800);
  void *a = floats(bench, m * p), *b = floats(bench, p * n), *c = floats(bench, m * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n, 1, c, n);
#else
    kernel(m, n, p, a, b, c);
#endif
}
