// The summed-area table of an image.
#include "../harness.h"

KERNEL void kernel(int h, int w, const unsigned char* image, unsigned* sum) {
#pragma scop
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++)
      sum[y * w + x] =
          image[y * w + x] + sum[(y - 1) * w + x] + sum[y * w + x - 1] - sum[(y - 1) * w + x - 1];
#pragma endscop
}

void benchmark(Bench* bench) {
  const int h = pick(bench, 12, 211, 6000, 12000), w = pick(bench, 16, 2111, 8000, 12000);
  void *image = bytes(bench, h * w), *sum = ints(bench, h * w, 100);
  while (repeat(bench))
    kernel(h, w, image, sum);
}
