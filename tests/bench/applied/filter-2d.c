// A square fixed-point filter on an 8-bit image with a pitch, rounded and clamped.
#include "../harness.h"

#include <stdint.h>

KERNEL void kernel(int h, int w, int pitch, int size, const int* tap, const uint8_t* in,
                   uint8_t* out) {
#pragma scop
  for (int y = 0; y <= h - size; y++)
    for (int x = 0; x <= w - size; x++) {
      int sum = 0;
      for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
          sum += tap[i * size + j] * in[(y + i) * pitch + x + j];
      sum = (sum + 512) >> 10;
      out[y * pitch + x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int h = pick(bench, 12, 143, 2160, 6000), w = pick(bench, 16, 211, 3840, 8000);
  const int size = pick(bench, 3, 5, 7, 7), pitch = w + 16;
  int* tap = ints(bench, size * size, 3000 / (size * size));
  uint8_t *in = bytes(bench, h * pitch), *out = bytes(bench, h * pitch);
  while (repeat(bench))
    kernel(h, w, pitch, size, tap, in, out);
}
