// C -= A B at powers of two, where the rows fall on the same sets of the caches.
#include "../harness.h"

KERNEL void kernel(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] -= a[i][k] * b[k][j];
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 8, 128, 1024, 2048);
  void *a = doubles(bench, n * n), *b = doubles(bench, n * n), *c = doubles(bench, n * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, -1, a, n, b, n, 1, c, n);
#else
    kernel(n, a, b, c);
#endif
}
