// A quantised product: unsigned activations with a zero point, signed weights, 32-bit sums.
#include "../harness.h"

#include <stdint.h>

KERNEL void kernel(int m, int n, int depth, int32_t zero, const uint8_t* a, const int8_t* b,
                   int32_t* c) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int k = 0; k < depth; k++)
        sum += (a[i * depth + k] - zero) * b[k * n + j];
      c[i * n + j] = sum;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int m = pick(bench, 8, 67, 600, 1600), n = pick(bench, 12, 139, 800, 2000);
  const int depth = pick(bench, 16, 301, 960, 2400);
  void *a = bytes(bench, m * depth), *b = bytes(bench, depth * n), *c = ints(bench, m * n, 100);
  while (repeat(bench))
    kernel(m, n, depth, 121, a, b, c);
}
