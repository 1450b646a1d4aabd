// A finite impulse response filter.
#include "../harness.h"

KERNEL void kernel(int n, int taps, const float* h, const float* x, float* y) {
#pragma scop
  for (int i = taps - 1; i < n; i++) {
    float sum = 0.0f;
    for (int k = 0; k < taps; k++)
      sum += h[k] * x[i - k];
    y[i] = sum;
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 100, 10007, 3000000, 40000000), taps = pick(bench, 8, 37, 127, 127);
  float *h = floats(bench, taps), *x = floats(bench, n), *y = floats(bench, n);
  while (repeat(bench))
    kernel(n, taps, h, x, y);
}
