// Many products of small square matrices.
#include "../harness.h"

#include <stddef.h>

KERNEL void kernel(size_t batch, size_t n, const float* a, const float* b, float* c) {
#pragma scop
  for (size_t m = 0; m < batch; m++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++) {
        float sum = 0.0f;
        for (size_t k = 0; k < n; k++)
          sum += a[m * n * n + i * n + k] * b[m * n * n + k * n + j];
        c[m * n * n + i * n + j] = sum;
      }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int batch = pick(bench, 4, 29, 3000, 20000), n = pick(bench, 6, 21, 48, 48);
  float *a = floats(bench, batch * n * n), *b = floats(bench, batch * n * n);
  float* c = floats(bench, batch * n * n);
  while (repeat(bench))
    kernel(batch, n, a, b, c);
}
