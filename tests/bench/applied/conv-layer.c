// A 3 x 3 convolution layer with bias, channels first, on input that is padded already.
#include "../harness.h"

KERNEL void kernel(int outputs, int inputs, int h, int w, const float* in, const float* weight,
                   const float* bias, float* out) {
#pragma scop
  for (int o = 0; o < outputs; o++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float sum = bias[o];
        for (int c = 0; c < inputs; c++)
          for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++)
              sum += in[(c * (h + 2) + y + ky) * (w + 2) + x + kx] *
                     weight[((o * inputs + c) * 3 + ky) * 3 + kx];
        out[(o * h + y) * w + x] = sum;
      }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int outputs = pick(bench, 4, 19, 128, 256), inputs = pick(bench, 3, 13, 96, 256);
  const int h = pick(bench, 5, 23, 56, 112), w = pick(bench, 6, 71, 56, 112);
  float* in = floats(bench, inputs * (h + 2) * (w + 2));
  float *weight = floats(bench, outputs * inputs * 9), *bias = floats(bench, outputs);
  float* out = floats(bench, outputs * h * w);
  while (repeat(bench))
    kernel(outputs, inputs, h, w, in, weight, bias, out);
}
