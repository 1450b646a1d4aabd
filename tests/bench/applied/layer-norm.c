// Layer normalisation: each row to mean 0 and variance 1, then scaled and shifted.
#include "../harness.h"

#include <math.h>

KERNEL void kernel(int rows, int n, const float* x, const float* gamma, const float* beta,
                   float* y) {
#pragma scop
  for (int r = 0; r < rows; r++) {
    float mean = 0.0f, variance = 0.0f;
    for (int i = 0; i < n; i++)
      mean += x[r * n + i];
    mean /= n;
    for (int i = 0; i < n; i++) {
      float centred = x[r * n + i] - mean;
      variance += centred * centred;
    }
    float scale = 1.0f / sqrtf(variance / n + 1e-5f);
    for (int i = 0; i < n; i++)
      y[r * n + i] = (x[r * n + i] - mean) * scale * gamma[i] + beta[i];
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int rows = pick(bench, 8, 211, 75000, 200000), n = pick(bench, 24, 203, 768, 768);
  float *x = floats(bench, rows * n), *y = floats(bench, rows * n);
  float *gamma = floats(bench, n), *beta = floats(bench, n);
  while (repeat(bench))
    kernel(rows, n, x, gamma, beta, y);
}
