// One biquad filter for each channel of a recording.
#include "../harness.h"

typedef struct {
  float b0, b1, b2, a1, a2;
} Biquad;

KERNEL void kernel(int channels, int n, const Biquad* filter, const float* in, float* out) {
#pragma scop
  for (int c = 0; c < channels; c++) {
    float z1 = 0.0f, z2 = 0.0f;
    for (int i = 0; i < n; i++) {
      float x = in[c * n + i];
      float y = filter[c].b0 * x + z1;
      z1 = filter[c].b1 * x - filter[c].a1 * y + z2;
      z2 = filter[c].b2 * x - filter[c].a2 * y;
      out[c * n + i] = y;
    }
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int channels = pick(bench, 4, 75, 256, 512), n = pick(bench, 50, 1003, 150000, 300000);
  Biquad* filter = floats(bench, 5 * channels);
  for (int c = 0; c < channels; c++) { // small enough to be stable
    filter[c].a1 *= 0.5f;
    filter[c].a2 *= 0.4f;
  }
  float *in = floats(bench, channels * n), *out = floats(bench, channels * n);
  while (repeat(bench))
    kernel(channels, n, filter, in, out);
}
