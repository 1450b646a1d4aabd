// A separable filter: along the rows into a work image, then down the columns.
#include "../harness.h"

KERNEL void kernel(int h, int w, int radius, const float* tap, const float* in, float* work,
                   float* out) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = radius; x < w - radius; x++) {
      float sum = 0.0f;
      for (int k = -radius; k <= radius; k++)
        sum += tap[k + radius] * in[y * w + x + k];
      work[y * w + x] = sum;
    }
  for (int y = radius; y < h - radius; y++)
    for (int x = radius; x < w - radius; x++) {
      float sum = 0.0f;
      for (int k = -radius; k <= radius; k++)
        sum += tap[k + radius] * work[(y + k) * w + x];
      out[y * w + x] = sum;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int h = pick(bench, 14, 143, 2160, 6000), w = pick(bench, 18, 211, 3840, 8000);
  const int radius = pick(bench, 2, 3, 9, 9);
  float *tap = floats(bench, 2 * radius + 1), *in = floats(bench, h * w);
  float *work = floats(bench, h * w), *out = floats(bench, h * w);
  while (repeat(bench))
    kernel(h, w, radius, tap, in, work, out);
}
