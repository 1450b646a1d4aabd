// The correlation of two signals at each lag.
#include "../harness.h"

KERNEL void kernel(int n, int lags, const double* x, const double* y, double* r) {
#pragma scop
  for (int lag = 0; lag < lags; lag++) {
    r[lag] = 0.0;
    for (int i = 0; i < n - lag; i++)
      r[lag] += x[i] * y[i + lag];
    r[lag] /= n - lag;
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 100, 5003, 200000, 4000000), lags = pick(bench, 10, 203, 1500, 1500);
  double *x = doubles(bench, n), *y = doubles(bench, n), *r = doubles(bench, lags);
  while (repeat(bench))
    kernel(n, lags, x, y, r);
}
