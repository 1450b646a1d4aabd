// The twin of gemm.c, on flat arrays that may overlap.
#include "../harness.h"

KERNEL void kernel(int m, int n, int p, double alpha, double beta, const double* a, const double* b,
                   double* c) {
#pragma scop
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] *= beta;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += alpha * a[i * p + k] * b[k * n + j];
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 10, 101, 1100, 2400), n = pick(bench, 12, 115, 1200, 2600);
  const int p = pick(bench, 9, 263, 1000, 2200);
  double *a = doubles(bench, m * p), *b = doubles(bench, p * n), *c = doubles(bench, m * n);
  while (repeat(bench))
#ifdef OPENBLAS
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1.25, a, p, b, n, 0.75, c, n);
#else
    kernel(m, n, p, 1.25, 0.75, a, b, c);
#endif
}
