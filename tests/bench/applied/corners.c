// Harris's corner response: Sobel gradients, then their moments over 3 x 3 windows.
#include "../harness.h"

#define AT(image, y, x) image[(y) * w + (x)]

KERNEL void kernel(int h, int w, const float* in, float* gx, float* gy, float* response) {
#pragma scop
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      AT(gx, y, x) = AT(in, y - 1, x + 1) - AT(in, y - 1, x - 1) +
                     2.0f * (AT(in, y, x + 1) - AT(in, y, x - 1)) + AT(in, y + 1, x + 1) -
                     AT(in, y + 1, x - 1);
      AT(gy, y, x) = AT(in, y + 1, x - 1) - AT(in, y - 1, x - 1) +
                     2.0f * (AT(in, y + 1, x) - AT(in, y - 1, x)) + AT(in, y + 1, x + 1) -
                     AT(in, y - 1, x + 1);
    }
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++) {
      float xx = 0.0f, yy = 0.0f, xy = 0.0f;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          float a = AT(gx, y + dy, x + dx), b = AT(gy, y + dy, x + dx);
          xx += a * a;
          yy += b * b;
          xy += a * b;
        }
      AT(response, y, x) = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
    }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int h = pick(bench, 12, 143, 5000, 8000), w = pick(bench, 16, 211, 7000, 10000);
  float *in = floats(bench, h * w), *gx = floats(bench, h * w), *gy = floats(bench, h * w);
  float* response = floats(bench, h * w);
  while (repeat(bench))
    kernel(h, w, in, gx, gy, response);
}
